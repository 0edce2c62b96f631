package dev.restmapper.internal.yaml;

import java.io.Reader;
import java.util.Iterator;
import java.util.Optional;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.parser.Parser;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;

/**
 * Feeds text to the engine. Left to itself, the engine needs quadratic time and four bytes a
 * character for a long token. It also refuses a control character as soon as it has buffered it,
 * which is too early to tell its line and its document.
 */
final class ScannerInput extends Reader {
  private static final int MAX_BUFFER = 1 << 16;

  private final Iterator<String> pieces;
  private final int firstLine;
  private final LoadSettings settings;
  private final StreamReader stream;
  private String piece = "";
  private int position;
  private long charsSinceLastValue;

  ScannerInput(Iterator<String> pieces, int length, int firstLine) {
    this.pieces = pieces;
    this.firstLine = firstLine;
    settings =
        LoadSettings.builder()
            .setBufferSize(Math.min(length, MAX_BUFFER))
            .setCodePointLimit(Integer.MAX_VALUE)
            .build();
    stream = new StreamReader(settings, this);
  }

  Parser newParser() {
    return new ParserImpl(settings, stream);
  }

  /** The line of the file that the engine has reached. */
  int line() {
    return firstLine + stream.getLine();
  }

  /** The line of the file that one of the engine's marks is in. */
  int line(Optional<Mark> mark) {
    return firstLine + mark.orElseThrow().getLine();
  }

  /** Tells that the engine has handed over a value, and so no longer holds its text. */
  void endValue() {
    charsSinceLastValue = 0;
  }

  /** Stops before a control character, so that the engine gets one only when it has come to it. */
  @Override
  public int read(char[] buffer, int offset, int length) {
    if (!hasMore()) {
      return -1;
    }
    Limits.checkValueLength(line(), charsSinceLastValue);
    int count = 0;
    do {
      buffer[offset + count++] = piece.charAt(position++);
    } while (count < length && hasMore() && !isControl(piece.charAt(position)));
    charsSinceLastValue += count;
    return count;
  }

  private boolean hasMore() {
    while (position == piece.length() && pieces.hasNext()) {
      piece = pieces.next();
      position = 0;
    }
    return position < piece.length();
  }

  private static boolean isControl(char c) {
    return !StreamReader.isPrintable(c) && !Character.isSurrogate(c);
  }

  @Override
  public void close() {}
}
