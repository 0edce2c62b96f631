package dev.restmapper.internal.watch;

import com.google.common.primitives.Bytes;
import dev.restmapper.internal.wire.JsonBodies;
import dev.restmapper.internal.wire.JsonNesting;
import dev.restmapper.internal.wire.JsonSlice;
import dev.restmapper.internal.wire.ReadFailure;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a run of JSON objects out of bytes that come in any pieces. These are a watch's events, or
 * the items of a list. Nothing is decoded here, so a piece may end in the middle of a character.
 */
final class ObjectSplitter {
  private static final int BLOCK_BYTES = 256 << 10;

  private final Consumer<JsonSlice> objects;
  private final JsonNesting nesting = new JsonNesting();
  private @Nullable Unfinished unfinished;

  /** It is kept in blocks, as one buffer that doubles would need three times the size limit. */
  private static final class Unfinished {
    private final List<byte[]> blocks = new ArrayList<>();
    private final ByteArrayOutputStream last = new ByteArrayOutputStream();
    private long size;

    void add(byte[] bytes, int from, int to) {
      size += to - from;
      checkSize(size);
      if (last.size() >= BLOCK_BYTES) {
        blocks.add(last.toByteArray());
        last.reset();
      }
      last.write(bytes, from, to - from);
    }

    byte[] finish() {
      blocks.add(last.toByteArray());
      return blocks.size() == 1 ? blocks.get(0) : Bytes.concat(blocks.toArray(byte[][]::new));
    }
  }

  ObjectSplitter(Consumer<JsonSlice> objects) {
    this.objects = objects;
  }

  /**
   * Hands over each object that ends in these bytes.
   *
   * @return the index of the first byte that is not part of the run, or the length if all are
   * @throws ReadFailure if an object is too large
   */
  int feed(byte[] bytes, int from) {
    int i = from;
    while (i < bytes.length) {
      if (unfinished != null || bytes[i] == '{') {
        i = collect(bytes, i);
      } else if (bytes[i] == ',' || JsonNesting.isSpace(bytes[i])) {
        i++;
      } else {
        break;
      }
    }
    return i;
  }

  private int collect(byte[] bytes, int from) {
    int end = nesting.findEnd(bytes, from, bytes.length);
    if (unfinished == null && end >= 0) {
      checkSize(end - from);
      objects.accept(JsonSlice.of(bytes, from, end));
      return end;
    }
    int stop = end < 0 ? bytes.length : end;
    Unfinished object = unfinished != null ? unfinished : new Unfinished();
    object.add(bytes, from, stop);
    unfinished = end < 0 ? object : null;
    if (end >= 0) {
      objects.accept(JsonSlice.of(object.finish()));
    }
    return stop;
  }

  static void checkSize(long bytes) {
    if (bytes > JsonBodies.MAX_BYTES) {
      throw new ReadFailure(
          "the server sent an object over the size limit of "
              + (JsonBodies.MAX_BYTES >> 20)
              + " MiB");
    }
  }
}
