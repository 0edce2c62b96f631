package dev.restmapper.spring;

import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import java.util.Optional;
import org.springframework.beans.factory.BeanFactory;

/** Finds the mapper that the meters and the health indicator are about. */
final class ProvidedMapper {
  /** The name of the starter's client bean, which no bean of an application's would have. */
  static final String CLIENT = "dev.restmapper.client";

  private ProvidedMapper() {}

  /**
   * Returns the mapper of the starter's client. There is none if the starter is turned off, or if
   * the application has its own client. No condition can tell, as a test may yet put in a mock.
   */
  static Optional<DynamicRestMapper> in(BeanFactory beans) {
    return beans.containsBean(CLIENT)
            && beans.getBean(CLIENT) instanceof MappedKubernetesClient ours
        ? Optional.ofNullable(ours.mapper())
        : Optional.empty();
  }
}
