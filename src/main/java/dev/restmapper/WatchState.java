package dev.restmapper;

/** The state of the CRD watch. */
public enum WatchState {
  /** It was not asked for, or the mapper or its client is closed. */
  OFF,
  /** Its first attempt has not ended. */
  STARTING,
  /** It is receiving events. */
  ACTIVE,
  /** The client may not list or watch CRDs. A later grant is picked up. */
  FORBIDDEN,
  /** It is down and will come back by itself. */
  RETRYING
}
