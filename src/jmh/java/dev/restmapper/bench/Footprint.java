package dev.restmapper.bench;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.WatchState;
import dev.restmapper.support.Heap;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Retained heap: what several mappers add after full collections, divided by their number. */
final class Footprint {
  private static final int MAPPERS = 8;

  private Footprint() {}

  static long ofOneMapper(int crds) throws IOException {
    try (Cluster cluster = new Cluster(crds)) {
      return of(
          () -> {
            DynamicRestMapper mapper = cluster.mapper().build();
            mapper.resolve("po");
            return mapper;
          });
    }
  }

  /** Mappers that only watch: with no lookup they load no snapshot. */
  static long ofOneWatch(KubernetesClient client) {
    return of(
        () -> {
          DynamicRestMapper mapper = DynamicRestMapper.builder(client).watchCrds().build();
          Waits.until(() -> mapper.status().watchState() == WatchState.ACTIVE);
          return mapper;
        });
  }

  private static long of(Supplier<DynamicRestMapper> newMapper) {
    // The first one also pays for classes and connections.
    try (DynamicRestMapper first = newMapper.get()) {
      long before = Heap.live();
      List<DynamicRestMapper> mappers = Stream.generate(newMapper).limit(MAPPERS).toList();
      long after = Heap.live();
      mappers.forEach(DynamicRestMapper::close);
      return (after - before) / MAPPERS;
    }
  }
}
