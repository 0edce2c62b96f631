package dev.restmapper.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.io.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/** An HTTP response whose body has been received but not inflated. */
public final class Reply {
  /** A longer wait that a server asks for is cut to this. */
  public static final Duration MAX_RETRY_AFTER = Duration.ofMinutes(10);

  public final int code;
  public final @Nullable String etag;
  public final Duration retryAfter;
  private final boolean gzip;
  private final List<byte[]> chunks;

  public Reply(
      int code, @Nullable String etag, Duration retryAfter, boolean gzip, List<byte[]> chunks) {
    this.code = code;
    this.etag = etag;
    this.retryAfter = retryAfter;
    this.gzip = gzip;
    this.chunks = chunks;
  }

  /** Whether it is a 404 with an empty or HTML body, which only a proxy or a gateway sends. */
  public boolean isForeignNotFound() {
    return code == 404
        && chunks.stream()
            .filter(chunk -> chunk.length > 0)
            .findFirst()
            .map(chunk -> new String(chunk, UTF_8).stripLeading().startsWith("<"))
            .orElse(true);
  }

  /** The body, which is inflated as it is read. */
  public ByteSource body() {
    ByteSource raw = ByteSource.concat(Lists.transform(chunks, ByteSource::wrap));
    if (!gzip) {
      return raw;
    }
    return new ByteSource() {
      @Override
      public InputStream openStream() throws IOException {
        return new GZIPInputStream(raw.openStream(), 8192);
      }
    };
  }
}
