package dev.restmapper.cache;

/**
 * One key that objects can be looked up by.
 *
 * @param name the label, or the user's index; empty for an owner
 */
record IndexKey(Source source, String name, String value) {
  enum Source {
    LABEL,
    OWNER,
    USER,
    FAILURE
  }

  /** The key of the objects for which the user's code has failed. */
  static final IndexKey FAILED = new IndexKey(Source.FAILURE, "", "");

  static IndexKey label(String name, String value) {
    return new IndexKey(Source.LABEL, name, value);
  }

  static IndexKey owner(String uid) {
    return new IndexKey(Source.OWNER, "", uid);
  }

  static IndexKey user(String index, String key) {
    return new IndexKey(Source.USER, index, key);
  }
}
