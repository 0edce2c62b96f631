package dev.restmapper.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteSource;
import com.google.common.io.ByteStreams;
import com.google.common.io.CharSource;
import com.google.common.io.CountingInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * Cuts a user's file into parts that a parser takes whole: each JSON value at the start of the text
 * and then, as one part, whatever is left. Of JSON values that follow each other, fabric8 silently
 * reads only the first, and to YAML they are an error.
 */
public final class FileParts {
  /**
   * Some UTF-8 text.
   *
   * @param json whether it begins as JSON does
   * @param firstLine its line in the file, counted from 1
   */
  public record Part(ByteSource text, boolean json, int firstLine) {}

  private final byte[] text;
  private int start;
  private int line = 1;

  private FileParts(byte[] text) {
    this.text = text;
  }

  /**
   * Reads a stream to its end, or to just past the size limit.
   *
   * @throws ReadFailure if it is too large, or is not Unicode text
   */
  public static FileParts of(InputStream in) throws IOException {
    CountingInputStream counted =
        new CountingInputStream(ByteStreams.limit(in, JsonBodies.MAX_BYTES + 1));
    CharSource decoded =
        new CharSource() {
          @Override
          public Reader openStream() {
            // This reader honours a byte order mark.
            return new YamlUnicodeReader(counted);
          }
        };
    try {
      byte[] utf8 = decoded.asByteSource(UTF_8).openStream().readAllBytes();
      checkSize(counted.getCount());
      return new FileParts(utf8);
    } catch (CharacterCodingException e) {
      // The limit can cut a character in two.
      checkSize(counted.getCount());
      throw new ReadFailure("the file is not UTF-8 text", e);
    }
  }

  private static void checkSize(long bytes) {
    if (bytes > JsonBodies.MAX_BYTES) {
      throw new ReadFailure(
          "the file is over the size limit of " + (JsonBodies.MAX_BYTES >> 20) + " MiB");
    }
  }

  public void rewind() {
    start = 0;
    line = 1;
  }

  /** Whether more than space is left. */
  public boolean hasNext() {
    return skipSpace() < text.length;
  }

  private int skipSpace() {
    int i = start;
    while (i < text.length && JsonNesting.isSpace(text[i])) {
      i++;
    }
    return i;
  }

  public Part next() {
    int first = skipSpace();
    boolean json = text[first] == '{' || text[first] == '[';
    int closed = json ? new JsonNesting().findEnd(text, first, text.length) : -1;
    int end = closed < 0 ? text.length : closed;
    // The space before YAML is kept, because its first line may be indented.
    advanceTo(json ? first : start);
    Part part = new Part(ByteSource.wrap(text).slice(start, end - start), json, line);
    advanceTo(end);
    return part;
  }

  private void advanceTo(int index) {
    for (; start < index; start++) {
      if (text[start] == '\n') {
        line++;
      }
    }
  }
}
