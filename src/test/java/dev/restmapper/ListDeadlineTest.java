package dev.restmapper;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.internal.fabric8.HttpTransport;
import dev.restmapper.support.Crds;
import dev.restmapper.support.SkippingScheduler;
import dev.restmapper.support.Waits;
import dev.restmapper.testing.DiscoveryMockExtension;
import dev.restmapper.testing.DiscoveryMockServer;
import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A list's wait has one deadline, so no race of two timers decides which error ends it. */
@ExtendWith(DiscoveryMockExtension.class)
class ListDeadlineTest {
  DiscoveryMockServer server;
  MappedKubernetesClient admin;

  @Test
  void aTimerOfTheMapperDoesNotEndAWaitForAKind() throws Exception {
    var clock = new SkippingScheduler();
    var transport = new HttpTransport(admin, clock, Duration.ofMinutes(1));
    HasMetadata widget = Crds.object("example.com/v1", "Widget", null, "a");
    try (var mapper = DynamicRestMapper.builder(admin).build(transport, clock);
        var client = MappedKubernetesClient.wrap(server.createClient(), mapper)) {
      var manifest = client.resourceList(List.of(widget));
      var waiting =
          CompletableFuture.supplyAsync(
              () -> manifest.waitUntilCondition(Objects::nonNull, 60, SECONDS));
      Waits.until(() -> mapper.status().reloads().get("await") > 0);

      clock.skip(Duration.ofSeconds(61));
      admin.resourceList(Crds.widgets("example.com"), widget).create();

      assertThat(waiting.get()).map(HasMetadata::getKind).containsExactly("Widget");
    }
  }
}
