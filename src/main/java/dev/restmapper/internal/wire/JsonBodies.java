package dev.restmapper.internal.wire;

import com.google.common.io.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** The limits that a body has to meet before anything is built from it. */
public final class JsonBodies {
  public static final long MAX_BYTES = 64L << 20;

  /** A real document of the largest size has about half as many objects and arrays. */
  private static final long MAX_CONTAINERS = 2_000_000;

  /** A larger body is inflated a second time, so that a gzip bomb takes little memory. */
  private static final long MAX_KEPT_BYTES = 4L << 20;

  private JsonBodies() {}

  /**
   * Returns the same bytes, if they start as a JSON object and are within the limits. fabric8 would
   * parse other text as YAML.
   */
  public static ByteSource check(String path, ByteSource body) throws IOException {
    long size = 0;
    long containers = 0;
    int first = -1;
    List<ByteSource> kept = new ArrayList<>();
    try (InputStream in = body.openStream()) {
      while (true) {
        byte[] chunk = new byte[16384];
        int count = in.readNBytes(chunk, 0, chunk.length);
        for (int i = 0; first < 0 && i < count; i++) {
          first = Character.isWhitespace(chunk[i]) ? -1 : chunk[i] & 0xff;
        }
        containers += countContainers(chunk, count);
        size += count;
        if (size > MAX_BYTES) {
          throw tooLarge(path);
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
      throw new ReadFailure("GET " + path + " gave " + what + " in place of JSON");
    }
    if (containers > MAX_CONTAINERS) {
      throw new ReadFailure(
          "GET " + path + " gave more than " + MAX_CONTAINERS + " JSON objects and arrays");
    }
    return size <= MAX_KEPT_BYTES ? ByteSource.concat(kept) : body;
  }

  /**
   * Written without a branch, so that the JIT can vectorize it. The two brackets differ in one bit.
   */
  private static int countContainers(byte[] buffer, int length) {
    int count = 0;
    for (int i = 0; i < length; i++) {
      count += ((((buffer[i] & 0xff) | 0x20) ^ '{') - 1) >>> 31;
    }
    return count;
  }

  public static ReadFailure tooLarge(String path) {
    return new ReadFailure("GET " + path + " gave a body over the size limit of 64 MiB");
  }
}
