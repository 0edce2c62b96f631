package dev.restmapper.spring;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionOutcome;
import org.springframework.boot.autoconfigure.condition.SpringBootCondition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.ConfigurationCondition;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Matches if the application has no client bean. Unlike {@code @ConditionalOnMissingBean}, it does
 * not count the clients that Spring Cloud makes early on, to load configuration with.
 */
final class NoClientOfItsOwn extends SpringBootCondition implements ConfigurationCondition {
  /** For {@code spring.config.import=kubernetes:}. It is registered with no definition. */
  private static final String OF_CONFIG_IMPORT = "configKubernetesClient";

  /** Declares the one in a bootstrap context, which becomes the application's parent. */
  private static final String SPRING_CLOUD = "org.springframework.cloud.kubernetes.";

  @Override
  public ConfigurationPhase getConfigurationPhase() {
    return ConfigurationPhase.REGISTER_BEAN;
  }

  @Override
  public ConditionOutcome getMatchOutcome(ConditionContext context, AnnotatedTypeMetadata bean) {
    List<String> own = ownClients(requireNonNull(context.getBeanFactory())).toList();
    return own.isEmpty()
        ? ConditionOutcome.match("The application has no KubernetesClient of its own")
        : ConditionOutcome.noMatch("The application has its own KubernetesClient: " + own);
  }

  private static Stream<String> ownClients(ConfigurableListableBeanFactory beans) {
    return Stream.concat(
        Stream.of(beans.getBeanNamesForType(KubernetesClient.class, true, false))
            .filter(name -> !isSpringClouds(beans, name)),
        beans.getParentBeanFactory() instanceof ConfigurableListableBeanFactory parent
            ? ownClients(parent)
            : Stream.empty());
  }

  private static boolean isSpringClouds(ConfigurableListableBeanFactory beans, String name) {
    if (!beans.containsBeanDefinition(name)) {
      return name.equals(OF_CONFIG_IMPORT);
    }
    String declaredBy = beans.getBeanDefinition(name).getFactoryBeanName();
    return declaredBy != null && declaredBy.startsWith(SPRING_CLOUD);
  }
}
