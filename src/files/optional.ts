/** Says what to install, if loading one of the packages that caproute-sdk leaves out failed for its absence. */
export function installHint(error: unknown, packages: string): string | undefined {
  const { code = "" } = error as NodeJS.ErrnoException;
  return code.endsWith("MODULE_NOT_FOUND") ? `run "npm install ${packages}"` : undefined;
}
