package dev.restmapper.internal.yaml;

import com.google.common.collect.ImmutableMap;
import java.util.HexFormat;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.events.ScalarEvent;

/**
 * Bridges the few spellings that kubectl or JSON allows, and that the engine, which follows YAML
 * 1.2, has no setting for. Only the engine knows what kind of scalar such a spelling is in. So a
 * mark stands in for it until then.
 */
public final class Dialect {
  /** These are noncharacters, which Unicode keeps for a program's own use. */
  private static final String MARK = "\uFDEF\uFDD0\uFDE7";

  private static final String BACKSLASH = MARK + "b";
  private static final String DASH = MARK + "d";
  private static final String LINE_SEPARATOR = MARK + "l";
  private static final String PARAGRAPH_SEPARATOR = MARK + "p";
  private static final String SEPARATOR = "(" + MARK + "[lp])";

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

  /** A JSON string and, if it is a key, its colon. */
  private static final Pattern JSON_STRING =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"?(\\s*+:)?");

  /** YAML looks for a key's colon in the same line, and for 1,024 characters. */
  private static final int MAX_IMPLICIT_KEY = 1000;

  private Dialect() {}

  static String yamlForEngine(String text) {
    String bridged =
        IN_YAML
            .matcher(text)
            .replaceAll(found -> Matcher.quoteReplacement(REPLACEMENTS.get(found.group())));
    // kubectl ends the last line, which can be part of a block.
    return bridged.endsWith("\n") ? bridged : bridged + "\n";
  }

  static String jsonForEngine(String text) {
    return JSON_STRING
        .matcher(jsonAsYaml(text))
        .replaceAll(found -> needsQuestionMark(found) ? "? $0" : "$0");
  }

  private static boolean needsQuestionMark(MatchResult string) {
    String colon = string.group(1);
    return colon != null
        && (colon.contains("\n") || string.end() - string.start() > MAX_IMPLICIT_KEY);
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
    if (!text.contains(MARK)) {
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
    return (scalar.isPlain() ? text.replaceAll("^" + SEPARATOR + "|" + SEPARATOR + "$", "") : text)
        .replace(BACKSLASH, "\\")
        .replace(DASH, "-")
        .replace(LINE_SEPARATOR, "\u2028")
        .replace(PARAGRAPH_SEPARATOR, "\u2029");
  }
}
