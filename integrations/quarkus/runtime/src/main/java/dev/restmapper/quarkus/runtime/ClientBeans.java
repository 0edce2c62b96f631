package dev.restmapper.quarkus.runtime;

import static com.google.common.base.Preconditions.checkArgument;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.quarkus.arc.ClientProxy;
import io.quarkus.arc.DefaultBean;
import io.quarkus.runtime.StartupEvent;
import jakarta.annotation.Priority;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Disposes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.Typed;
import jakarta.inject.Singleton;
import jakarta.interceptor.Interceptor;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Produces the client and its mapper. Each is a default bean, so the application's own wins.
 *
 * <p>The client outranks Quarkus's own by its priority. It has the same type and scope, because
 * {@code @InjectMock} and {@code QuarkusMock} rely on them.
 */
@Singleton
class ClientBeans {
  private final RestMapperConfig properties;

  /** Stays null if the extension is turned off, or if the application has a client of its own. */
  private volatile @Nullable MappedKubernetesClient provided;

  ClientBeans(RestMapperConfig properties) {
    checkArgument(
        !properties.pollInterval().isNegative(),
        "quarkus.restmapper.poll-interval is negative: %s",
        properties.pollInterval());
    checkArgument(
        properties.timeout().compareTo(Duration.ZERO) > 0,
        "quarkus.restmapper.timeout must be positive, not %s",
        properties.timeout());
    this.properties = properties;
  }

  @Produces
  @DefaultBean
  @Priority(1)
  @ApplicationScoped
  KubernetesClient client(KubernetesSerialization serialization, Config config) {
    KubernetesClient stock =
        new KubernetesClientBuilder()
            .withKubernetesSerialization(serialization)
            .withConfig(config)
            .build();
    if (!properties.enabled()) {
      return stock;
    }
    MappedKubernetesClient wrapped = wrap(stock);
    provided = wrapped;
    return wrapped;
  }

  void close(@Disposes KubernetesClient client) {
    client.close();
  }

  /** It is on whichever client is injected, so the two never talk to different clusters. */
  @Produces
  @DefaultBean
  @Typed(MappedKubernetesClient.class)
  @ApplicationScoped
  MappedKubernetesClient mappedClient(KubernetesClient injected) {
    // While a test mocks the injected client, only the field still leads to the real one.
    KubernetesClient client = provided != null ? provided : ClientProxy.unwrap(injected);
    return client instanceof MappedKubernetesClient wrapped ? wrapped : wrap(client);
  }

  @Produces
  @DefaultBean
  @Singleton
  DynamicRestMapper mapper(MappedKubernetesClient client) {
    return client.mapper();
  }

  private MappedKubernetesClient wrap(KubernetesClient stock) {
    return MappedKubernetesClient.wrap(
        stock,
        options -> {
          options
              .loadOnStart()
              .pollInterval(properties.pollInterval())
              .timeout(properties.timeout());
          if (properties.watchCrds()) {
            options.watchCrds();
          }
        });
  }

  /** Quarkus would make the client at first use, which is too late for a load at start. */
  void makeClient(
      @Observes @Priority(Interceptor.Priority.LIBRARY_BEFORE) StartupEvent start,
      Instance<KubernetesClient> injected) {
    for (Instance.Handle<KubernetesClient> client : injected.handles()) {
      if (properties.enabled() && client.getBean().getBeanClass() == ClientBeans.class) {
        ClientProxy.unwrap(client.get());
      }
    }
  }

  /** The mapper that the meters and the health check are about, from the start on. */
  Optional<DynamicRestMapper> providedMapper() {
    return Optional.ofNullable(provided).map(MappedKubernetesClient::mapper);
  }
}
