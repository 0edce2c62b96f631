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
  /** Another look at a mapping that is missing but not proven absent, or at a late reply. */
  RETRY
}
