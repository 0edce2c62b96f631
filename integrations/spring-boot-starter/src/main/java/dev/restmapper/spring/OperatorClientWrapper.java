package dev.restmapper.spring;

import dev.restmapper.client.MappedKubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.impl.KubernetesClientImpl;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.SmartInstantiationAwareBeanPostProcessor;
import org.springframework.core.env.Environment;

/**
 * Wraps the client of Java Operator SDK's starter in place. It stays one bean under its own name,
 * so the operator, the application and a test's mock all mean the same client.
 */
final class OperatorClientWrapper implements SmartInstantiationAwareBeanPostProcessor {
  static final String SDK_STARTER =
      "io.javaoperatorsdk.operator.springboot.starter.OperatorAutoConfiguration";

  private final ConfigurableListableBeanFactory beans;
  private final boolean openShift;

  OperatorClientWrapper(ConfigurableListableBeanFactory beans, Environment environment) {
    this.beans = beans;
    openShift = environment.getProperty("javaoperatorsdk.client.openshift", Boolean.class, false);
  }

  /** Whether the SDK's starter declares the bean of this name. */
  static boolean isTheSdks(ConfigurableListableBeanFactory beans, String name) {
    return beans.containsBeanDefinition(name)
        && SDK_STARTER.equals(beans.getBeanDefinition(name).getFactoryBeanName());
  }

  /** Lets a bean that is made before the client ask for a {@link MappedKubernetesClient}. */
  @Override
  public @Nullable Class<?> predictBeanType(Class<?> declared, String name) {
    return declared == KubernetesClient.class && !openShift && isTheSdks(beans, name)
        ? MappedKubernetesClient.class
        : null;
  }

  /**
   * Only a plain client is wrapped, because an OpenShift client would lose its type. This callback
   * comes before those that add spies and proxies, which are then around the wrapped client.
   */
  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    return bean.getClass() == KubernetesClientImpl.class && isTheSdks(beans, name)
        ? MappedKubernetesClient.wrap(
            (KubernetesClient) bean, beans.getBean(RestMapperProperties.class)::applyTo)
        : bean;
  }
}
