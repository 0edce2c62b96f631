package dev.restmapper.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.http.AsyncBody;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Shows a response body to an inspector before the caller gets it. fabric8 tells a consumer neither
 * the status nor when the body ends, so the inspector sees each prefix that could be all of it.
 */
final class BodyTap implements AsyncBody.Consumer<List<ByteBuffer>> {
  /** Looks at a body. It runs on an HTTP thread, and must not block. */
  interface Inspector {
    /**
     * Returns the text that the caller is to get, or null if the body is not whole yet. Only a body
     * that came in one piece can be replaced.
     */
    @Nullable String inspect(String body);
  }

  private final AsyncBody.Consumer<List<ByteBuffer>> caller;
  private final int limit;
  private final Inspector inspector;
  private @Nullable ByteArrayOutputStream seen = new ByteArrayOutputStream(0);

  /** A body longer than {@code limit} bytes is not inspected. */
  BodyTap(AsyncBody.Consumer<List<ByteBuffer>> caller, int limit, Inspector inspector) {
    this.caller = caller;
    this.limit = limit;
    this.inspector = inspector;
  }

  @Override
  public void consume(List<ByteBuffer> buffers, AsyncBody stream) throws Exception {
    caller.consume(tap(buffers), stream);
  }

  private synchronized List<ByteBuffer> tap(List<ByteBuffer> buffers) {
    if (seen == null
        || seen.size() + buffers.stream().mapToLong(ByteBuffer::remaining).sum() > limit) {
      seen = null;
      return buffers;
    }
    boolean first = seen.size() == 0;
    int last = 0;
    for (ByteBuffer buffer : buffers) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      seen.writeBytes(bytes);
      last = bytes.length == 0 ? last : bytes[bytes.length - 1];
    }
    if (!first && last != '}' && last != '\n') {
      return buffers;
    }
    String body = seen.toString(UTF_8);
    String verdict = inspector.inspect(body);
    if (verdict == null) {
      return buffers;
    }
    seen = null;
    return first && !verdict.equals(body)
        ? List.of(ByteBuffer.wrap(verdict.getBytes(UTF_8)))
        : buffers;
  }

  @Override
  public <U> @Nullable U unwrap(Class<U> target) {
    return target.isInstance(this) ? target.cast(this) : caller.unwrap(target);
  }
}
