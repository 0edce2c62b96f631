package dev.restmapper.apply;

import io.fabric8.kubernetes.client.http.AsyncBody;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import io.fabric8.kubernetes.client.http.Interceptor;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** Notes a client's requests as {@code METHOD path?query}, and runs a test's steps around them. */
final class Traffic implements Interceptor {
  private record Step(String pattern, Runnable action) {}

  final Queue<String> requests = new ConcurrentLinkedQueue<>();
  volatile Consumer<String> beforeEach = request -> {};
  volatile Consumer<String> afterEach = request -> {};
  private final Queue<Step> steps = new ConcurrentLinkedQueue<>();

  /** Runs an action once, before the next request that matches is sent. */
  void before(String pattern, Runnable action) {
    steps.add(new Step(pattern, action));
  }

  boolean allStepsRan() {
    return steps.isEmpty();
  }

  List<String> matching(String pattern) {
    return requests.stream().filter(request -> request.matches(pattern)).toList();
  }

  @Override
  public void before(BasicBuilder builder, HttpRequest request, RequestTags tags) {
    String text = describe(request);
    requests.add(text);
    beforeEach.accept(text);
    for (Step step : List.copyOf(steps)) {
      if (text.matches(step.pattern()) && steps.remove(step)) {
        step.action().run();
      }
    }
  }

  @Override
  public void after(
      HttpRequest request,
      HttpResponse<?> response,
      AsyncBody.Consumer<List<ByteBuffer>> consumer) {
    afterEach.accept(describe(request));
  }

  private static String describe(HttpRequest request) {
    String query = request.uri().getRawQuery();
    return request.method() + " " + request.uri().getRawPath() + (query == null ? "" : "?" + query);
  }
}
