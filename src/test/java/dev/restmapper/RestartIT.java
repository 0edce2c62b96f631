package dev.restmapper;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.mapping.DiscoveryUnavailableException;
import dev.restmapper.mapping.GroupKind;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Mirror;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server that is starting lists only part of what it serves. */
class RestartIT {
  @RegisterExtension static final KubeApiServer server = new KubeApiServer();

  private static final String GROUP = Crds.newGroup();
  private static final GroupKind LAST = new GroupKind("n99." + GROUP, "Widget");

  @BeforeAll
  static void installCrds() {
    IntStream.range(0, 99)
        .forEach(i -> server.admin().resource(Crds.widgets("n" + i + "." + GROUP)).create());
    Crds.install(server.admin(), Crds.widgets(LAST.group()));
  }

  @Test
  void threeRestartsUnderAFastPollRemoveNothingAndTheWatchComesBack() throws IOException {
    try (var client = server.client("admin");
        var polling =
            DynamicRestMapper.builder(client).pollInterval(Duration.ofMillis(20)).build();
        var watching =
            DynamicRestMapper.builder(client).pollInterval(Duration.ZERO).watchCrds().build()) {
      Mirror polled = Mirror.of(polling);
      Mirror watched = Mirror.of(watching);
      for (int i = 0; i < 3; i++) {
        server.crash();
        server.launch();
        // Back-off would step over the half-second in which discovery is incomplete.
        Waits.untilPasses(() -> assertThat(polling.refresh().find(LAST)).isPresent());
        server.awaitReady();
        long ready = System.nanoTime();
        String group = Crds.newGroup();
        server.admin().resource(Crds.widgets(group)).create();
        watched.awaitExactly(group, Crds.widgets(group));
        polled.awaitExactly(group, Crds.widgets(group));
        Waits.until(() -> watching.status().watchState() == WatchState.ACTIVE);
        System.out.printf(
            "The watch was back %d ms after the server was ready%n",
            NANOSECONDS.toMillis(System.nanoTime() - ready));
      }
      assertThat(polled.removed).isEmpty();
      assertThat(watched.removed).isEmpty();
    }
  }

  @Test
  void aMapperMadeWhileTheServerStartsNeverSaysAbsent() throws IOException {
    try (var admin = server.client("admin");
        var nobody = server.client(server.newUser())) {
      server.crash();
      server.launch();
      Set<KubernetesClient> answered = new HashSet<>();
      Waits.until(
          () -> {
            for (KubernetesClient client : List.of(admin, nobody)) {
              try (var mapper = DynamicRestMapper.create(client)) {
                assertThat(mapper.find(LAST)).isPresent();
                answered.add(client);
              } catch (DiscoveryUnavailableException starting) {
                // That is the right answer until it has started.
              }
            }
            return answered.size() == 2;
          });
      server.awaitReady();
    }
  }
}
