package dev.restmapper.josdk;

import static com.google.common.base.Strings.nullToEmpty;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Sets;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.informer.InformerEventSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the events that a source's own writes cause, which must not start another reconcile.
 *
 * <p>From 5.3 on, the SDK hands each write to the source. An event can arrive before the write has
 * returned, so it is judged once that has. A write that changes nothing returns the version of
 * somebody else's change, so the version is no proof: the event also has to change only fields that
 * the write named. An earlier SDK lets the source mark each object with the version that it is to
 * succeed.
 */
final class OwnWrites {
  /**
   * One write.
   *
   * @param version the resource version that it returned; empty if it failed
   */
  private record Write(Map<?, ?> request, CompletableFuture<String> version) {}

  private final Conversion<?> conversion;
  private final String id = UUID.randomUUID().toString();

  /** Those whose events may still come, oldest first. Forgetting one costs a reconcile at most. */
  private final Cache<ResourceID, List<Write>> writes =
      CacheBuilder.newBuilder().expireAfterWrite(Duration.ofMinutes(1)).build();

  OwnWrites(Conversion<?> conversion) {
    this.conversion = conversion;
  }

  <R extends HasMetadata> R write(R request, UnaryOperator<R> writer) {
    Write write = new Write(conversion.contentOf(request), new CompletableFuture<>());
    writes.asMap().merge(ResourceID.fromResource(request), List.of(write), OwnWrites::latestOf);
    try {
      R written = writer.apply(request);
      write.version().complete(written == null ? "" : versionOf(written));
      return written;
    } finally {
      write.version().complete("");
    }
  }

  /** Each write is awaited in the cache, so events lag behind by only a few. */
  private static List<Write> latestOf(List<Write> earlier, List<Write> later) {
    return Stream.concat(earlier.stream().skip(Math.max(0, earlier.size() - 15)), later.stream())
        .toList();
  }

  /** Marks an object that is about to be written over this version, or created for null. */
  void mark(HasMetadata request, @Nullable String replaced) {
    request
        .getMetadata()
        .getAnnotations()
        .put(InformerEventSource.PREVIOUS_ANNOTATION_KEY, markAfter(nullToEmpty(replaced)));
  }

  private String markAfter(String version) {
    return id + "," + version;
  }

  /** Runs a task now, or when the writes of this object have ended, unless one made the change. */
  void unlessOwn(@Nullable HasMetadata before, HasMetadata after, Runnable task) {
    String mark =
        after.getMetadata().getAnnotations().get(InformerEventSource.PREVIOUS_ANNOTATION_KEY);
    if (markAfter(before == null ? "" : versionOf(before)).equals(mark)) {
      return;
    }
    List<Write> candidates =
        Optional.ofNullable(writes.getIfPresent(ResourceID.fromResource(after))).orElse(List.of());
    var unused =
        CompletableFuture.allOf(
                candidates.stream().map(Write::version).toArray(CompletableFuture<?>[]::new))
            .thenRun(
                () -> {
                  if (candidates.stream().noneMatch(write -> made(write, before, after))) {
                    task.run();
                  }
                });
  }

  private boolean made(Write write, @Nullable HasMetadata before, HasMetadata after) {
    String version = write.version().join();
    return !version.isEmpty()
        && version.equals(versionOf(after))
        && (before == null
            || names(write.request(), conversion.contentOf(before), conversion.contentOf(after)));
  }

  /** Whether a request has every field in which two values differ. */
  private static boolean names(
      @Nullable Object request, @Nullable Object before, @Nullable Object after) {
    if (request instanceof Map<?, ?> fields
        && before instanceof Map<?, ?> was
        && after instanceof Map<?, ?> is) {
      return Sets.union(was.keySet(), is.keySet()).stream()
          .allMatch(name -> names(fields.get(name), was.get(name), is.get(name)));
    }
    return request != null || Objects.equals(before, after);
  }

  private static String versionOf(HasMetadata object) {
    return nullToEmpty(object.getMetadata().getResourceVersion());
  }
}
