package dev.restmapper.internal.refresh;

/** What first asked for a read. */
public enum Cause {
  LOAD,
  MISS,
  REFRESH,
  RESET,
  INVALIDATE,
  POLL,
  WATCH,
  AWAIT,
  /** A second look at a doubted read, or the collection of a late reply. */
  RETRY
}
