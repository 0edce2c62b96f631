package dev.restmapper;

import static dev.restmapper.support.Operators.LONG_FORM;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.restmapper.mapping.GroupKind;
import dev.restmapper.mapping.RestMapping;
import dev.restmapper.support.Balancer;
import dev.restmapper.support.Clients;
import dev.restmapper.support.ControlPlane;
import dev.restmapper.support.Crds;
import dev.restmapper.support.KubeApiServer;
import dev.restmapper.support.Mirror;
import dev.restmapper.support.Operators;
import dev.restmapper.support.Waits;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Three real servers behind a balancer, which restart, trail etcd and disagree. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
@Tag("slow")
class HighAvailabilityIT {
  @RegisterExtension static final ControlPlane plane = new ControlPlane();

  private static final String WITHOUT_BATCH = "--runtime-config=batch/v1=false";
  private static final GroupKind JOB = new GroupKind("batch", "Job");
  private static List<CustomResourceDefinition> crds;

  @BeforeAll
  static void installCrds() {
    crds = Crds.installMany(plane.server(0).admin(), LONG_FORM ? 400 : 100);
  }

  @ParameterizedTest
  @CsvSource({
    "BY_CONNECTION, false",
    "BY_CONNECTION, true",
    "BY_REQUEST, false",
    "BY_REQUEST, true"
  })
  void aRollingRestartRemovesNothingButWhatIsDeleted(Balancer.Turn turn, boolean healthCheck)
      throws Exception {
    try (var balancer = new Balancer(plane.servers(), turn, healthCheck);
        var operators = new Operators(plane.server(0), balancer.url(), crds)) {
      // Each CRD comes a restart ahead of its deletion, so the hold on new kinds is over by then.
      CustomResourceDefinition doomed = operators.install(plane.server(0));
      for (int i = 0; i < (LONG_FORM ? 6 : 3); i++) {
        KubeApiServer restarting = plane.server(i % 3);
        KubeApiServer other = plane.server((i + 1) % 3);
        CustomResourceDefinition next = operators.install(other);
        restarting.crash();
        restarting.launch();
        restarting.awaitListening();
        operators.seeDeletion(other, doomed, restarting::awaitReady);
        doomed = next;
      }
      operators.assertNoFalseAbsence(
          "Rolling restart, " + turn + ", health check " + healthCheck, 10);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aServerThatHearsFromEtcdLateRemovesNoNewKind(Balancer.Turn turn) throws Exception {
    KubeApiServer prompt = plane.server(0);
    try (var balancer = new Balancer(plane.servers(), turn, true);
        var operators = new Operators(prompt, balancer.url(), crds)) {
      plane.setLagOfLast(Duration.ofMillis(700));
      int disagreements = 0;
      for (int i = 0; i < (LONG_FORM ? 30 : 6); i++) {
        CustomResourceDefinition crd = Crds.widgets(Crds.newGroup());
        RestMapping mapping = Crds.mapping(crd);
        prompt.admin().resource(crd).create();
        operators.expectToLast(
            operators.busyMapper().awaitKind(mapping.gvk(), Duration.ofMinutes(1)).get());
        disagreements +=
            plane.server(2).admin().getApiResources(mapping.gvk().apiVersion()) == null ? 1 : 0;
        if (i % 3 == 2) {
          operators.seeDeletion(prompt, operators.install(prompt));
        }
      }
      operators.assertNoFalseAbsence("700 ms behind etcd, " + turn, 1);
      assertThat(disagreements).as("kinds that the mapper had before the last server").isPositive();
    } finally {
      plane.setLagOfLast(Duration.ZERO);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aServerThatIsCutOffFromEtcdRemovesNoKindThatCameLater(Balancer.Turn turn) throws Exception {
    KubeApiServer healthy = plane.server(0);
    KubeApiServer last = plane.server(2);
    try (var balancer = new Balancer(plane.servers(), turn, false);
        var operators = new Operators(healthy, balancer.url(), crds);
        var admin = Clients.of(healthy.config("admin").withMasterUrl(balancer.url()));
        var mapper = DynamicRestMapper.create(admin)) {
      Mirror mirror = Mirror.of(mapper);
      CustomResourceDefinition doomed = operators.install(healthy);
      plane.cutOffLast(true);
      CustomResourceDefinition later = Crds.widgets(Crds.newGroup());
      RestMapping mapping = Crds.mapping(later);
      operators.mayBeLostWithoutRights(mapping.gvk().group());
      Crds.install(healthy.admin(), later);
      assertThat(last.admin().getApiResources(mapping.gvk().apiVersion())).isNull();
      Waits.untilPasses(() -> assertThat(mapper.find(mapping.gvk())).isPresent());
      Runnable readAgain =
          () -> {
            mapper.invalidate(mapping.gvk().group());
            assertThat(mapper.find(mapping.gvk())).isPresent();
          };
      Waits.holds(Duration.ofSeconds(LONG_FORM ? 60 : 6), readAgain::run);
      // Now every request, that for the CRD too, goes to the server that lacks it.
      balancer.sendAllTo(last);
      Waits.holds(Duration.ofSeconds(6), readAgain::run);
      balancer.sendAllTo(null);
      operators.seeDeletion(
          healthy,
          doomed,
          () -> {
            plane.cutOffLast(false);
            last.awaitReady();
            Waits.until(
                () -> last.admin().getApiResources(doomed.getSpec().getGroup() + "/v1") == null);
          });
      assertThat(mirror.removed).doesNotContain(mapping);
      operators.assertNoFalseAbsence("One server cut off from etcd, " + turn, 10);
    } finally {
      plane.cutOffLast(false);
    }
  }

  @Test
  void aBuiltInGroupThatOneServerLacksStays() throws Exception {
    plane.server(2).restart(WITHOUT_BATCH);
    try {
      assertThat(plane.server(2).admin().getApiResources("batch/v1")).isNull();
      assertThat(plane.server(0).admin().getApiResources("batch/v1")).isNotNull();
      for (Balancer.Turn turn : Balancer.Turn.values()) {
        try (var balancer = new Balancer(plane.servers(), turn, true);
            var operators = new Operators(plane.server(0), balancer.url(), crds)) {
          DynamicRestMapper mapper = operators.busyMapper();
          Waits.untilPasses(() -> operators.expectToLast(mapper.mappingFor(JOB)));
          Waits.holds(
              Duration.ofSeconds(LONG_FORM ? 60 : 8),
              () -> assertThat(mapper.find(JOB)).isPresent());
          operators.seeDeletion(plane.server(0), operators.install(plane.server(0)));
          operators.assertNoFalseAbsence("batch/v1 off on one server, " + turn, 1);
        }
      }
    } finally {
      plane.server(2).restart();
    }
  }

  @Test
  @Tag("soak")
  void aBuiltInGroupThatEveryServerDropsGoesWithinFiveMinutes() throws Exception {
    try (var balancer = new Balancer(plane.servers(), Balancer.Turn.BY_REQUEST, false);
        var nobody =
            Clients.of(
                plane.server(0).config(plane.server(0).newUser()).withMasterUrl(balancer.url()));
        var mapper = DynamicRestMapper.create(nobody)) {
      CompletableFuture<Void> removed = new CompletableFuture<>();
      mapper.subscribe(
          change ->
              change.removed().stream()
                  .filter(m -> m.gvk().groupKind().equals(JOB))
                  .forEach(m -> removed.complete(null)));
      assertThat(mapper.find(JOB)).isPresent();
      for (KubeApiServer server : plane.servers()) {
        IntStream.range(0, 6).forEach(i -> Waits.untilPasses(mapper::refresh));
        assertThat(removed).isNotDone();
        server.restart(WITHOUT_BATCH);
      }
      long dropped = System.nanoTime();
      removed.get(5, MINUTES);
      System.out.printf(
          "batch/v1 went %d s after the last server dropped it%n",
          NANOSECONDS.toSeconds(System.nanoTime() - dropped));
    } finally {
      for (KubeApiServer server : plane.servers()) {
        server.restart();
      }
    }
  }
}
