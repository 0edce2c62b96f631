package dev.restmapper.internal.yaml;

/** What is wrong in one line of a file. It quotes no content, which may be a Secret's. */
public final class ParseFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final int line;

  public ParseFailure(int line, String fault) {
    super(fault);
    this.line = line;
  }

  /** Returns the message for a user, given the place, such as "document 2". */
  public String describe(String where) {
    return "Cannot parse %s of the manifest%s: %s"
        .formatted(where, line == 0 ? "" : ", at line " + line, getMessage());
  }
}
