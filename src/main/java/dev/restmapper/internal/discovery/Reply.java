package dev.restmapper.internal.discovery;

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
  final int code;
  final @Nullable String etag;
  final Duration retryAfter;
  private final boolean gzip;
  private final boolean dated;
  private final List<byte[]> chunks;

  public Reply(
      int code,
      @Nullable String etag,
      Duration retryAfter,
      boolean gzip,
      boolean dated,
      List<byte[]> chunks) {
    this.dated = dated;
    this.code = code;
    this.etag = etag;
    this.retryAfter = retryAfter;
    this.gzip = gzip;
    this.chunks = chunks;
  }

  /** Whether it has no body and no Date header, which every server and proxy sends. */
  boolean isBare() {
    return !dated && chunks.stream().allMatch(chunk -> chunk.length == 0);
  }

  /** Opens the inflated body. */
  InputStream open() throws IOException {
    InputStream raw = ByteSource.concat(Lists.transform(chunks, ByteSource::wrap)).openStream();
    return gzip ? new GZIPInputStream(raw, 8192) : raw;
  }
}
