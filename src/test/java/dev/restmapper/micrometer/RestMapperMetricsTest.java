package dev.restmapper.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockExtension;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(DiscoveryMockExtension.class)
class RestMapperMetricsTest {
  @Test
  void metersFollowTheStatusAndTheirNumberIsFixed(
      DiscoveryMockServer server, KubernetesClient client) {
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    try (var mapper =
        DynamicRestMapper.builder(client).reloadLimit(2, Duration.ofHours(1)).build()) {
      new RestMapperMetrics(mapper, Tag.of("cluster", "a")).bindTo(registry);
      int meters = registry.getMeters().size();
      Waits.until(() -> registry.get("restmapper.snapshot.age").timeGauge().value() > 0);
      assertThat(server.getDiscoveryRequestCount()).isZero();

      server.makeUnavailable("batch");
      int mappings = mapper.snapshot().mappings().size();
      IntStream.range(0, 50).forEach(i -> mapper.find(new GroupKind("g" + i, "Absent")));
      server.expect().get().withPath("/apis").andReturn(500, "").once();
      assertThatThrownBy(mapper::refresh).isInstanceOf(DiscoveryUnavailableException.class);

      assertThat(registry.get("restmapper.misses").tag("cluster", "a").functionCounter().count())
          .isEqualTo(50);
      assertThat(registry.get("restmapper.misses.throttled").functionCounter().count())
          .isEqualTo(48);
      assertThat(
              registry
                  .get("restmapper.reloads")
                  .tags("cause", "miss", "outcome", "success")
                  .functionCounter()
                  .count())
          .isEqualTo(2);
      assertThat(
              registry
                  .get("restmapper.reloads")
                  .tags("cause", "refresh", "outcome", "failure")
                  .functionCounter()
                  .count())
          .isEqualTo(1);
      assertThat(registry.get("restmapper.reload.time").functionTimer().count()).isEqualTo(4);
      assertThat(registry.get("restmapper.snapshot.age").timeGauge().value()).isNotNegative();
      assertThat(registry.get("restmapper.snapshot.mappings").gauge().value()).isEqualTo(mappings);
      assertThat(registry.get("restmapper.snapshot.unavailable").gauge().value()).isEqualTo(1);
      assertThat(registry.get("restmapper.watch.state").tag("state", "off").gauge().value())
          .isEqualTo(1);
      assertThat(registry.getMeters()).hasSize(meters);
    }
  }

  @Test
  void aNewMapperTakesOverTheMetersOfItsOwnTagsOnly(KubernetesClient client) {
    SimpleMeterRegistry registry = new SimpleMeterRegistry();
    try (var old = DynamicRestMapper.create(client);
        var next = DynamicRestMapper.create(client)) {
      new RestMapperMetrics(old, Tag.of("cluster", "a")).bindTo(registry);
      new RestMapperMetrics(old, Tag.of("cluster", "a"), Tag.of("use", "b")).bindTo(registry);
      int meters = registry.getMeters().size();
      new RestMapperMetrics(next, Tag.of("cluster", "a")).bindTo(registry);
      double mappings = next.snapshot().mappings().size();
      assertThat(registry.getMeters()).hasSize(meters);
      assertThat(registry.get("restmapper.snapshot.mappings").gauges())
          .extracting(gauge -> gauge.value())
          .containsExactlyInAnyOrder(mappings, 0.0);
      assertThat(registry.get("restmapper.reload.time").functionTimers())
          .extracting(timer -> timer.count())
          .containsExactlyInAnyOrder(1.0, 0.0);
    }
  }
}
