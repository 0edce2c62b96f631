package dev.restmapper.client;

import dev.restmapper.internal.fabric8.ResponseHeaders;
import dev.restmapper.internal.text.Text;
import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each distinct warning of one manifest's writes once. fabric8 shows them only at DEBUG. */
final class ServerWarnings implements Interceptor {
  private static final Logger log = LoggerFactory.getLogger(ServerWarnings.class);

  /** A server cuts its warnings short if they are longer together. */
  private static final int MAX_LENGTH = 4096;

  private final Set<String> logged = ConcurrentHashMap.newKeySet();

  @Override
  public void after(
      HttpRequest request,
      HttpResponse<?> response,
      AsyncBody.@Nullable Consumer<List<ByteBuffer>> consumer) {
    if (request.method().equals("GET")) {
      return;
    }
    for (String warning : ResponseHeaders.warnings(response)) {
      if (logged.add(warning)) {
        log.warn(
            "The server warns of {} {}: {}",
            request.method(),
            request.uri().getRawPath(),
            Text.oneLine(warning, MAX_LENGTH));
      }
    }
  }
}
