package dev.restmapper.internal.yaml;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.ImmutableMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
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
  private static final String COLON = MARK + "c";
  private static final String LINE_SEPARATOR = MARK + "l";
  private static final String PARAGRAPH_SEPARATOR = MARK + "p";
  private static final String SEPARATOR = "(" + MARK + "[lp])";

  /** Cuts all of a text into pieces. Those of the group "bridged" are replaced. */
  private static final Pattern YAML_PIECE =
      Pattern.compile(
          // Text in which none of the spellings below begins.
          "[^-:\\\\\\x85\\u2028\\u2029\\uFEFF]{1,4096}+"
              // An escaped backslash, which does not escape what follows it.
              + "|\\\\\\\\"
              // The escapes \', \L and \P.
              + "|(?<bridged>\\\\(?=['LP])"
              // A lone dash, as in [kubectl, apply, -f, -].
              + "|(?<=[\\s,\\[])-(?=[,\\]}])"
              // A colon that ends a word, as in [tcp:, udp:].
              + "|(?<![\\s\"',\\[\\]{}]):(?=[,\\]}])"
              // These end a line in YAML 1.1, so `kubectl get -o yaml` indents what follows them.
              + "|\\x85|[\\u2028\\u2029](?=\\s)"
              // The byte order mark of a file that was appended to another.
              + "|(?<=\\n)\\uFEFF"
              // kubectl ends the last line, which can be part of a block.
              + "|(?<!\\n)\\z)|.",
          Pattern.DOTALL);

  private static final ImmutableMap<String, String> REPLACEMENTS =
      ImmutableMap.<String, String>builder()
          .put("\\", BACKSLASH)
          .put("-", DASH)
          .put(":", COLON)
          .put("\u0085", "\n")
          .put("\u2028", LINE_SEPARATOR + "\n")
          .put("\u2029", PARAGRAPH_SEPARATOR + "\n")
          .put("\uFEFF", "")
          .put("", "\n")
          .buildOrThrow();

  /** Cuts all of a text into pieces, so that each quote that is not escaped is one by itself. */
  private static final Pattern JSON_PIECE =
      Pattern.compile("[^\"\\\\]{1,4096}+|\\\\[\"\\\\]|.", Pattern.DOTALL);

  private static final Pattern IN_JSON =
      Pattern.compile("[\\x7F-\\x9F\\u2028\\u2029\\uFFFE\\uFFFF]");

  /** A key and its colon. The group is empty unless the colon is in a later line. */
  private static final Pattern JSON_KEY =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"[ \t]*+(\\s*+):");

  /** YAML looks for a key's colon in the same line, and for 1,024 characters. */
  private static final int MAX_IMPLICIT_KEY = 1000;

  private Dialect() {}

  /** Returns the text in small pieces, because copies of a large file would fill the heap. */
  static Iterator<String> yamlForEngine(CharSequence text) {
    Matcher piece = YAML_PIECE.matcher(text);
    return new AbstractIterator<>() {
      @Override
      protected @Nullable String computeNext() {
        if (!piece.find()) {
          return endOfData();
        }
        return piece.start("bridged") < 0 ? piece.group() : REPLACEMENTS.get(piece.group());
      }
    };
  }

  /** The same for JSON. A question mark makes YAML take any string for a key. */
  static Iterator<String> jsonForEngine(CharSequence text) {
    Matcher piece = JSON_PIECE.matcher(text);
    Matcher key = JSON_KEY.matcher(text);
    return new AbstractIterator<>() {
      private boolean inString;

      @Override
      protected @Nullable String computeNext() {
        if (!piece.find()) {
          return endOfData();
        }
        if (text.charAt(piece.start()) != '"') {
          return jsonAsYaml(piece.group());
        }
        inString = !inString;
        return inString && needsQuestionMark(key.region(piece.start(), text.length()))
            ? "? \""
            : "\"";
      }
    };
  }

  private static boolean needsQuestionMark(Matcher key) {
    return key.lookingAt()
        && (key.end(1) > key.start(1) || key.end() - key.start() > MAX_IMPLICIT_KEY);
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
        .replace(COLON, ":")
        .replace(LINE_SEPARATOR, "\u2028")
        .replace(PARAGRAPH_SEPARATOR, "\u2029");
  }
}
