package dev.restmapper.internal.yaml;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/**
 * Bridges the few spellings that kubectl or JSON allows, and that the engine, which follows YAML
 * 1.2, has no setting for. Only the engine knows what kind of scalar such a spelling is in. So one
 * of Unicode's noncharacters, which are meant for internal use, stands in for it until then.
 */
public final class Dialect {
  private static final String BACKSLASH = "\uFDD0";
  private static final String DASH = "\uFDD1";
  private static final String LINE_SEPARATOR = "\uFDD2";
  private static final String PARAGRAPH_SEPARATOR = "\uFDD3";
  private static final String SEPARATOR = "([" + LINE_SEPARATOR + PARAGRAPH_SEPARATOR + "])";
  private static final CharMatcher SEPARATORS =
      CharMatcher.anyOf(LINE_SEPARATOR + PARAGRAPH_SEPARATOR);
  private static final CharMatcher STAND_INS = CharMatcher.inRange('\uFDD0', '\uFDD3');

  private static final Pattern IN_YAML =
      Pattern.compile(
          // The lookahead only makes the search faster.
          "(?=[-\\\\\\x85\\u2028\\u2029\\uFEFF])(?:"
              // The escapes \', \L and \P. An escaped backslash is matched, so that it is skipped.
              + "\\\\\\\\|\\\\(?=['LP])"
              // A lone dash, as in [kubectl, apply, -f, -].
              + "|(?<=[\\s,\\[])-(?=[,\\]}])"
              // These end a line in YAML 1.1, so `kubectl get -o yaml` indents what follows them.
              + "|\\x85|[\\u2028\\u2029](?=\\s)"
              // The byte order mark of a file that was appended to another.
              + "|(?<=\\n)\\uFEFF)");

  private static final ImmutableMap<String, String> REPLACEMENTS =
      ImmutableMap.of(
          "\\\\",
          "\\\\",
          "\\",
          BACKSLASH,
          "-",
          DASH,
          "\u0085",
          "\n",
          "\u2028",
          LINE_SEPARATOR + "\n",
          "\u2029",
          PARAGRAPH_SEPARATOR + "\n",
          "\uFEFF",
          "");

  private static final Pattern IN_JSON =
      Pattern.compile("[\\x7F-\\x9F\\u2028\\u2029\\uFFFE\\uFFFF]");

  private Dialect() {}

  static String yamlForEngine(String text) {
    String bridged =
        IN_YAML
            .matcher(text)
            .replaceAll(found -> Matcher.quoteReplacement(REPLACEMENTS.get(found.group())));
    // kubectl ends the last line, which can be part of a block.
    return bridged.endsWith("\n") ? bridged : bridged + "\n";
  }

  /**
   * Escapes the characters that JSON allows in a string, and that YAML refuses or takes for line
   * ends.
   */
  public static String jsonAsYaml(String text) {
    return IN_JSON
        .matcher(text)
        .replaceAll(found -> "\\\\u" + HexFormat.of().toHexDigits(found.group().charAt(0)));
  }

  /** Returns a scalar's text, given what the engine has made of it. */
  static String restore(ScalarEvent scalar) {
    String text = scalar.getValue();
    if (STAND_INS.matchesNoneOf(text)) {
      return text;
    }
    if (scalar.isDQuoted()) {
      text =
          text.replace(BACKSLASH + "'", "'")
              .replace(BACKSLASH + "L", "\u2028")
              .replace(BACKSLASH + "P", "\u2029");
    }
    // A separator is a line end that stays, so the space around it goes as around any other.
    text =
        scalar.isLiteral()
            ? text.replaceAll(SEPARATOR + "\n", "$1")
            : text.replaceAll("(?<![ \t])[ \t]*+" + SEPARATOR + " ?", "$1");
    return (scalar.isPlain() ? SEPARATORS.trimFrom(text) : text)
        .replace(BACKSLASH, "\\")
        .replace(DASH, "-")
        .replace(LINE_SEPARATOR, "\u2028")
        .replace(PARAGRAPH_SEPARATOR, "\u2029");
  }
}
