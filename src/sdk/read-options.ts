/** A server may allow, or have stored, payloads 64 deep. That is about 130 messages, and protobuf-es stops at 100. */
export const READ_OPTIONS = { recursionLimit: 1_000 };
