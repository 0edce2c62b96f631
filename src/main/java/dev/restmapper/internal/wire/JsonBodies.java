package dev.restmapper.internal.wire;

import com.google.common.io.ByteSource;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Parses discovery documents, once they are known to be of a size that a small heap can take. */
public final class JsonBodies {
  /** Discovery of 30,000 CRDs with two versions each is 15 MiB, and has 1.1 million values. */
  public static final long MAX_BYTES = 32L << 20;

  private static final long MAX_VALUES = 2_000_000;

  /** A larger body is inflated a second time, so that a gzip bomb takes little memory. */
  private static final long MAX_KEPT_BYTES = 4L << 20;

  /** Not the client's own, whose ObjectMapper may rename fields or be configured in any way. */
  private static final KubernetesSerialization JSON = new KubernetesSerialization();

  private JsonBodies() {}

  /**
   * Has Jackson load its classes and study a type now, so that the first document need not wait.
   */
  public static void prepareFor(Class<?> type) {
    JSON.unmarshal("{}", type);
  }

  /**
   * Parses a JSON object.
   *
   * @param source where it came from, such as {@code GET /apis}, for the error
   * @throws ReadFailure if it is other text, or past a limit
   * @throws IOException if it cannot be inflated
   * @throws RuntimeException if it is broken JSON
   */
  public static <T> T parse(String source, ByteSource body, Class<T> type) throws IOException {
    try (InputStream checked = check(source, body).openStream()) {
      return JSON.unmarshal(checked, type);
    }
  }

  /** Returns the same bytes. fabric8 would parse text that is not a JSON object as YAML. */
  private static ByteSource check(String source, ByteSource body) throws IOException {
    long size = 0;
    long values = 0;
    int first = -1;
    List<ByteSource> kept = new ArrayList<>();
    try (InputStream in = body.openStream()) {
      while (true) {
        byte[] chunk = new byte[16384];
        int count = in.readNBytes(chunk, 0, chunk.length);
        for (int i = 0; first < 0 && i < count; i++) {
          first = Character.isWhitespace(chunk[i]) ? -1 : chunk[i] & 0xff;
        }
        values += countValues(chunk, count);
        size += count;
        if (size > MAX_BYTES) {
          throw tooLarge(source);
        }
        if (values > MAX_VALUES) {
          throw new ReadFailure(
              source
                  + " gave more than the limit of "
                  + MAX_VALUES
                  + " JSON objects and arrays, strings and other values");
        }
        if (size <= MAX_KEPT_BYTES) {
          kept.add(ByteSource.wrap(chunk).slice(0, count));
        }
        if (count < chunk.length) {
          break;
        }
      }
    }
    if (first != '{') {
      String what =
          first == '<'
              ? "an HTML page, perhaps from a proxy,"
              : first < 0 ? "an empty body" : "other text";
      throw new ReadFailure(source + " gave " + what + " in place of JSON");
    }
    return size <= MAX_KEPT_BYTES ? ByteSource.concat(kept) : body;
  }

  /**
   * Every value follows a comma or an opening bracket, so counting those gives an upper bound. It
   * is written without a branch, so that the JIT can vectorize it. The two brackets differ in one
   * bit.
   */
  private static int countValues(byte[] buffer, int length) {
    int count = 0;
    for (int i = 0; i < length; i++) {
      int c = buffer[i] & 0xff;
      count += ((((c | 0x20) ^ '{') - 1) | ((c ^ ',') - 1)) >>> 31;
    }
    return count;
  }

  /** Returns the text that a JSON string stands for, given what is between its quotes. */
  static String unescape(String spelled) {
    try {
      return JSON.unmarshal("[\"" + spelled + "\"]", String[].class)[0];
    } catch (RuntimeException e) {
      throw new ReadFailure("the server sent a JSON string that is broken", e);
    }
  }

  public static ReadFailure tooLarge(String source) {
    return new ReadFailure(
        source + " gave a body over the size limit of " + (MAX_BYTES >> 20) + " MiB");
  }
}
