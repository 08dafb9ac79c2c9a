/** The bytes in managed objects, live or not. asconfig.json makes this an alias of the runtime's own counter. */
declare const heapBytes: usize;

/** Defined only in the checked build, which the tests use. */
declare const CHECKS_ITSELF: i32;
