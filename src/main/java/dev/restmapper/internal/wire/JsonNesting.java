package dev.restmapper.internal.wire;

/** Follows the brackets and quotes of JSON that comes in pieces, to find where a value ends. */
public final class JsonNesting {
  private int depth;
  private boolean inString;
  private boolean escaped;

  /**
   * Reads on in an object, an array or a string, whose first byte must be the first ever given.
   *
   * @return the index after its last byte, or -1 if it goes on past {@code to}
   */
  public int findEnd(byte[] bytes, int from, int to) {
    int i = from;
    while (i < to) {
      if (escaped) {
        escaped = false;
        i++;
        continue;
      }
      if (inString) {
        i = skipPlainText(bytes, i, to - 1);
      }
      byte next = bytes[i++];
      if (next == '"') {
        inString = !inString;
      } else if (inString) {
        escaped = next == '\\';
      } else if (next == '{' || next == '[') {
        depth++;
      } else if (next == '}' || next == ']') {
        depth--;
      }
      if (depth == 0 && !inString) {
        return i;
      }
    }
    return -1;
  }

  private static int skipPlainText(byte[] bytes, int from, int last) {
    int i = from;
    while (i < last && bytes[i] != '"' && bytes[i] != '\\') {
      i++;
    }
    return i;
  }

  /** Whether the next byte is outside any string, and inside exactly this many brackets. */
  public boolean isAtDepth(int brackets) {
    return depth == brackets && !inString;
  }

  public static boolean isSpace(byte b) {
    return b == ' ' || b == '\n' || b == '\r' || b == '\t';
  }
}
