package dev.restmapper.internal.text;

import com.google.common.base.Ascii;
import java.util.HexFormat;

/** Keeps text that came from a user, a file or a server from breaking a log line. */
public final class Text {
  private static final int MAX_LENGTH = 400;

  private Text() {}

  /** Cuts it short, turns line breaks into spaces, and escapes all else but printable ASCII. */
  public static String oneLine(Object text) {
    return oneLine(text, MAX_LENGTH);
  }

  public static String oneLine(Object text, int maxLength) {
    StringBuilder out = new StringBuilder();
    for (char c : Ascii.truncate(text.toString(), maxLength, "...").toCharArray()) {
      if (c == '\n' || c == '\r') {
        out.append(' ');
      } else if (c < ' ' || c > '~') {
        out.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        out.append(c);
      }
    }
    return out.toString();
  }
}
