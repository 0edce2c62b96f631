package dev.restmapper.cache;

/** How far the cache can answer for a kind. */
public enum CacheState {
  /** Nothing has asked for the kind, or it was stopped. */
  UNWATCHED,
  /** The server does not have the kind. Its watch starts when it does. */
  ABSENT,
  /** The first list has not ended. */
  SYNCING,
  /**
   * The server does not answer, rejects the credentials or a selector, or no longer lists a kind
   * whose objects have not gone. The cache keeps trying.
   */
  STALLED,
  /** The cache has every object, or every object in the namespaces that it is confined to. */
  SYNCED,
  /** The cache has some namespaces; the rest may not be read. */
  PARTIAL,
  /** Nothing of the kind may be listed and watched. */
  DENIED,
  /** The kind has no list or no watch verb, or is not served in its pinned version. */
  UNSUPPORTED
}
