package dev.restmapper.apply;

import static dev.restmapper.support.Operators.LONG_FORM;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ConcurrentHashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.GroupVersionKind;
import dev.restmapper.support.Balancer;
import dev.restmapper.support.Clients;
import dev.restmapper.support.ControlPlane;
import dev.restmapper.support.Crds;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Applies that go on while each of three real servers restarts, behind a balancer with no health
 * check.
 */
@Tag("slow")
@Timeout(value = 20, unit = MINUTES)
class RollingRestartIT {
  @RegisterExtension static final ControlPlane plane = new ControlPlane();

  private static final int SETS = 4;

  @AutoClose("shutdownNow")
  private final ExecutorService threads = Executors.newCachedThreadPool();

  private final MappedKubernetesClient admin = MappedKubernetesClient.wrap(plane.server(0).admin());
  private final Traffic traffic = new Traffic();
  private final Multiset<String> outcomes = ConcurrentHashMultiset.create();
  private final Semaphore successes = new Semaphore(0);
  private volatile boolean restarting = true;

  @Test
  void repeatedAppliesPruneNothingThatIsInTheSet() throws Exception {
    List<CustomResourceDefinition> crds = Crds.installMany(admin, LONG_FORM ? 400 : 100);
    List<Installation> sets =
        IntStream.range(0, SETS).mapToObj(i -> new Installation("set" + i, crds)).toList();
    List<List<String>> uids = sets.stream().map(Installation::applyForUids).toList();

    try (var balancer = new Balancer(plane.servers(), Balancer.Turn.BY_REQUEST, false)) {
      List<Future<?>> applies = new ArrayList<>();
      for (Installation set : sets) {
        int retries = applies.size() % 2;
        Config config =
            plane
                .server(0)
                .config("admin")
                .withMasterUrl(balancer.url())
                .withRequestRetryBackoffLimit(retries)
                .build();
        applies.add(threads.submit(() -> set.applyRepeatedly(config)));
      }
      try {
        for (int i = 0; i < (LONG_FORM ? 6 : 3); i++) {
          plane.server(i % 3).restart();
          successes.drainPermits();
          assertThat(successes.tryAcquire(4 * SETS, 2, MINUTES)).as("applies work again").isTrue();
        }
      } finally {
        restarting = false;
      }
      for (Future<?> loop : applies) {
        loop.get();
      }
    }

    System.out.println("Applies in a rolling restart: " + outcomes);
    assertThat(outcomes).contains("done", "failed");
    assertThat(traffic.matching("DELETE .*"))
        .isNotEmpty()
        .allMatch(request -> request.endsWith("-passing"));
    assertThat(sets).map(Installation::applyForUids).isEqualTo(uids);
    assertThat(sets).allMatch(set -> admin.resource(set.passing).get() == null);
  }

  private final class Installation {
    private final String name;
    private final List<HasMetadata> items = new ArrayList<>();

    /**
     * The only object of its kind. It comes and goes, so a kind is added and dropped all the while.
     */
    private final HasMetadata passing;

    Installation(String name, List<CustomResourceDefinition> crds) {
      this.name = name;
      for (int i = 0; i < crds.size(); i += crds.size() / 5) {
        items.add(objectOf(crds.get(i), null, name));
      }
      CustomResourceDefinition own = Crds.widgets(name + ".example.com");
      items.addAll(List.of(own, objectOf(own, null, name), OnAServer.secret("default", name)));
      passing = objectOf(Iterables.getLast(crds), "kube-public", name + "-passing");
    }

    private static HasMetadata objectOf(
        CustomResourceDefinition crd, String namespace, String name) {
      GroupVersionKind kind = Crds.mapping(crd).gvk();
      return Crds.object(kind.apiVersion(), kind.kind(), namespace, name);
    }

    private ApplySet on(KubernetesClient client) {
      return ApplySet.builder(client, "default", name).pruneNamespacesAndCrds().build();
    }

    List<String> applyForUids() {
      return on(admin).apply(items).items().subList(0, items.size()).stream()
          .map(item -> item.object().orElseThrow().getMetadata().getUid())
          .toList();
    }

    /**
     * Every third apply is that of a new process, whose mapper may first hear from a starting
     * server.
     */
    void applyRepeatedly(Config config) {
      List<HasMetadata> more =
          ImmutableList.<HasMetadata>builder().addAll(items).add(passing).build();
      try (KubernetesClient longLived = Clients.intercepted(config, traffic);
          KubernetesClient judge =
              Clients.of(new ConfigBuilder(config).withRequestRetryBackoffLimit(10))) {
        for (int round = 0; restarting; round++) {
          try (KubernetesClient fresh = Clients.intercepted(config, traffic)) {
            on(round % 3 == 0 ? fresh : longLived).apply(round % 2 == 0 ? more : items);
            outcomes.add("done");
            successes.release();
          } catch (KubernetesClientException e) {
            outcomes.add("failed");
          }
          String kinds =
              judge
                  .configMaps()
                  .withName(name)
                  .require()
                  .getMetadata()
                  .getAnnotations()
                  .get(OnAServer.KINDS);
          assertThat(items)
              .allMatch(item -> kinds.contains(GroupVersionKind.of(item).groupKind().toString()));
        }
      }
    }
  }
}
