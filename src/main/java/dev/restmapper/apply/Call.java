package dev.restmapper.apply;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.concurrent.Scheduler;
import dev.restmapper.internal.concurrent.ThreadScheduler;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** What the steps of one call of a set share. Nothing in it outlives that call. */
record Call(Options options, Scheduler scheduler, ObjectApi api, Kinds kinds, Parent parent) {
  private static final int MAX_PARALLEL = 8;

  /**
   * Reads the parent.
   *
   * @param retryTime for how long from now a request that fails may be sent again
   */
  static Call begin(
      MappedKubernetesClient client, Options options, boolean dryRun, Duration retryTime) {
    Scheduler scheduler = new ThreadScheduler("restmapper-apply");
    ObjectApi api = new ObjectApi(new Requests(client, scheduler, retryTime), options, dryRun);
    Kinds kinds = new Kinds(client.mapper());
    return new Call(options, scheduler, api, kinds, Parent.read(api, kinds, options.parent()));
  }

  boolean isMember(Stored object) {
    return object.isMemberOf(parent.id(), options.fieldManager());
  }

  /**
   * Works on a few inputs at a time. If this throws, no further one is begun.
   *
   * @param done gets each input and its result as soon as that is known, on the caller's thread
   */
  <T, R> void inParallel(Collection<T> inputs, Function<T, R> work, BiConsumer<T, R> done) {
    CompletionService<R> pool = new ExecutorCompletionService<>(scheduler::callBack);
    IdentityHashMap<Future<R>, T> running = new IdentityHashMap<>();
    Iterator<T> waiting = inputs.iterator();
    try {
      while (waiting.hasNext() || !running.isEmpty()) {
        if (waiting.hasNext() && running.size() < MAX_PARALLEL) {
          T input = waiting.next();
          running.put(pool.submit(() -> work.apply(input)), input);
        } else {
          Future<R> ended = pool.take();
          done.accept(requireNonNull(running.remove(ended)), ended.get());
        }
      }
    } catch (InterruptedException e) {
      throw Requests.interrupted(e);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new AssertionError(e);
    } finally {
      running.keySet().forEach(future -> future.cancel(true));
    }
  }

  /** The same, for results that are wanted in the order of the inputs. */
  <T, R> List<R> inParallel(List<T> inputs, Function<T, R> work) {
    Map<T, R> results = new HashMap<>();
    inParallel(inputs, work, results::put);
    return inputs.stream().map(input -> requireNonNull(results.get(input))).toList();
  }
}
