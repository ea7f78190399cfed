import type { EntityMetadata, MetadataStorage } from "@mikro-orm/core";

/** Every entity, each after those that it refers to. */
export function entitiesInOrder(metadata: MetadataStorage): EntityMetadata[] {
  const ordered = new Set<EntityMetadata>();
  function add(entity: EntityMetadata): void {
    for (const { targetMeta } of entity.relations) if (targetMeta && targetMeta !== entity) add(targetMeta);
    ordered.add(entity);
  }
  Object.values(metadata.getAll()).forEach(add);
  return [...ordered];
}
