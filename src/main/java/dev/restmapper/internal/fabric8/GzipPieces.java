package dev.restmapper.internal.fabric8;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Inflates a gzip body that comes in pieces. The JDK's stream cannot wait for more input, so it is
 * kept one piece behind. Each piece but the last must be far longer than a gzip header.
 */
final class GzipPieces {
  private static final int INPUT_BYTES = 16 << 10;
  private static final int OUTPUT_BYTES = 128 << 10;

  private final Queue<InputStream> pieces = new ArrayDeque<>();
  private @Nullable InputStream inflated;

  /**
   * Adds a piece, and passes on what can be inflated.
   *
   * @param output returns false if it wants no more
   */
  void add(byte[] piece, boolean isLast, Predicate<byte[]> output) throws IOException {
    pieces.add(new ByteArrayInputStream(piece));
    if (inflated == null) {
      inflated =
          new GZIPInputStream(
              new SequenceInputStream(
                  Iterators.asEnumeration(Iterables.consumingIterable(pieces).iterator())),
              INPUT_BYTES);
    }
    byte[] buffer = new byte[OUTPUT_BYTES];
    while (isLast || !pieces.isEmpty()) {
      int count = inflated.read(buffer);
      if (count < 0 || !output.test(Arrays.copyOf(buffer, count))) {
        inflated.close();
        return;
      }
    }
  }
}
