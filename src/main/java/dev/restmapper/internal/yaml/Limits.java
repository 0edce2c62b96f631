package dev.restmapper.internal.yaml;

import java.util.Locale;

/**
 * How much one file may hold. Each limit is far above real files, and low enough for a heap of 256
 * MiB to last until a file is refused. The size of the file is limited where it is read.
 */
final class Limits {
  private static final int MAX_DOCUMENTS = 200_000;
  private static final int MAX_DOCUMENT_VALUES = 1_000_000;

  /** The deepest CRDs have about 50 levels. Jackson 3 stops at 500. */
  private static final int MAX_DEPTH = 200;

  /** A server takes no request of more than 3 MiB. */
  private static final int MAX_VALUE_LENGTH = 4_000_000;

  private static final int MAX_ANCHORS = 50_000;
  private static final int MAX_ALIASED_VALUES = 200_000;
  private static final int MAX_ALIASED_CHARACTERS = 16_000_000;

  private long aliasedValues;
  private long aliasedCharacters;

  static void checkDocumentCount(int line, int documents) {
    check(line, documents, MAX_DOCUMENTS, "the file has more documents");
  }

  static void checkDocument(int line, long values, int depth) {
    check(line, values, MAX_DOCUMENT_VALUES, "the document has more keys and values");
    check(line, depth, MAX_DEPTH, "the document is nested more levels deep");
  }

  static void checkValueLength(int line, long length) {
    check(line, length, MAX_VALUE_LENGTH, "a value or a comment has more characters");
  }

  static void checkAnchorCount(int line, int anchors) {
    check(line, anchors, MAX_ANCHORS, "the document has more anchors");
  }

  void addAlias(int line, long values, long characters) {
    aliasedValues += values;
    aliasedCharacters += characters;
    check(line, aliasedValues, MAX_ALIASED_VALUES, "aliases expand to more keys and values");
    check(line, aliasedCharacters, MAX_ALIASED_CHARACTERS, "aliases expand to more characters");
  }

  private static void check(int line, long count, int limit, String what) {
    if (count > limit) {
      throw new ParseFailure(
          line, String.format(Locale.ROOT, "%s than the limit of %,d", what, limit));
    }
  }
}
