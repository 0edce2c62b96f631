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
  /** Another look at a doubted mapping, or at a server that was starting. */
  RETRY
}
