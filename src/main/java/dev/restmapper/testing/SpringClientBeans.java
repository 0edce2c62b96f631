package dev.restmapper.testing;

import static com.google.common.base.Preconditions.checkState;

import dev.restmapper.internal.fabric8.MockContexts;
import io.fabric8.kubernetes.client.Client;
import io.fabric8.kubernetes.client.Config;
import java.net.URI;
import org.springframework.beans.factory.config.BeanPostProcessor;

/**
 * Deals with the beans that name a server themselves, which system properties do not reach. A
 * {@code Config} is led to the mock. A client cannot be, so it fails before anything can use it.
 */
record SpringClientBeans(Config mock) implements BeanPostProcessor {
  /** Only this callback also gets what a {@code FactoryBean} makes. */
  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (bean instanceof Config config && !isOnAMock(config)) {
      config.setMasterUrl(mock.getMasterUrl());
      config.setNoProxy(new String[] {URI.create(mock.getMasterUrl()).getHost()});
      config.setCurrentContext(mock.getCurrentContext());
    }
    // A test double has no configuration.
    if (bean instanceof Client client && client.getConfiguration() != null) {
      checkState(
          isOnAMock(client.getConfiguration()),
          "The bean %s is a client of %s, and not of @DiscoveryMock. Build it from a Config bean,"
              + " or leave its address to fabric8",
          name,
          client.getMasterUrl());
    }
    return bean;
  }

  /** A test may start a second mock, whose context names its host and port as the cluster. */
  private boolean isOnAMock(Config config) {
    String url = config.getMasterUrl();
    return url.equals(mock.getMasterUrl())
        || (MockContexts.isAnyMock(config)
            && url.contains("//" + config.getCurrentContext().getContext().getCluster() + "/"));
  }
}
