package dev.restmapper.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteSource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;

/**
 * Cuts a user's file into parts that fabric8 parses whole. Given text that begins as JSON, fabric8
 * reads the first value and silently drops all that follows.
 */
public final class FileParts {
  /** Some UTF-8 text, and whether fabric8 will take it for JSON and not for YAML. */
  public record Part(ByteSource text, boolean json) {}

  private FileParts() {}

  /**
   * Returns each JSON value at the start of the text and then, as one part, whatever is left.
   *
   * @throws java.nio.charset.CharacterCodingException if the bytes are not Unicode text
   */
  public static List<Part> of(InputStream in) throws IOException {
    byte[] text = utf8(in);
    List<Part> parts = new ArrayList<>();
    int start = 0;
    for (int first = skipSpace(text, 0); first < text.length; first = skipSpace(text, start)) {
      boolean json = text[first] == '{' || text[first] == '[';
      int closed = json ? new JsonNesting().findEnd(text, first, text.length) : -1;
      int end = closed < 0 ? text.length : closed;
      // The space before a part is kept, because YAML's first line may be indented.
      parts.add(new Part(ByteSource.wrap(text).slice(start, end - start), json));
      start = end;
    }
    return parts;
  }

  /** The reader is the one that fabric8 uses for YAML. It honours a byte order mark. */
  private static byte[] utf8(InputStream in) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (Writer out = new OutputStreamWriter(bytes, UTF_8)) {
      new YamlUnicodeReader(in).transferTo(out);
    }
    return bytes.toByteArray();
  }

  private static int skipSpace(byte[] text, int from) {
    int i = from;
    while (i < text.length && JsonNesting.isSpace(text[i])) {
      i++;
    }
    return i;
  }
}
