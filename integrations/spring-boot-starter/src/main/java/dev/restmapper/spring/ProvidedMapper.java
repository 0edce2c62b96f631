package dev.restmapper.spring;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Finds the mapper that the meters and the health indicator are about. */
final class ProvidedMapper {
  /** The name of the starter's client bean, which no bean of an application's would have. */
  static final String CLIENT = "dev.restmapper.client";

  private ProvidedMapper() {}

  /**
   * Returns the mapper of the client that the starter made or wrapped. There is none if the
   * application has its own client. No condition can tell, as a test may yet put in a mock.
   */
  static Optional<DynamicRestMapper> in(ConfigurableListableBeanFactory beans) {
    return Stream.of(beans.getBeanNamesForType(KubernetesClient.class, true, false))
        .filter(name -> name.equals(CLIENT) || OperatorClientWrapper.isTheSdks(beans, name))
        .findFirst()
        .map(
            name ->
                beans.getBean(name) instanceof MappedKubernetesClient ours ? ours.mapper() : null);
  }
}
