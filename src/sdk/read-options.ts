/** A payload 64 deep is about 130 messages deep, and protobuf-es stops at 100 unless told. */
export const READ_OPTIONS = { recursionLimit: 1_000 };
