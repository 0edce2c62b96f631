package dev.restmapper.testing;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import java.lang.reflect.AnnotatedElement;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * Gives a Spring test with {@link DiscoveryMock} an application of its own, and keeps its beans on
 * the mock. Spring calls it for every test of a project that has this jar, and so until it has seen
 * the annotation it touches no class of JUnit or of the mock server.
 */
final class SpringTests implements ContextCustomizerFactory {
  private static final String ANNOTATION = "dev.restmapper.testing.DiscoveryMock";

  private static final ListMultimap<ApplicationMock, ConfigurableApplicationContext> STARTED =
      Multimaps.synchronizedListMultimap(ArrayListMultimap.create());

  /** It is part of the key by which Spring shares applications, so no other class's is reused. */
  private record OnMock(ApplicationMock mock) implements ContextCustomizer {
    @Override
    public void customizeContext(
        ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
      STARTED.put(mock, context);
      context
          .getBeanFactory()
          .addBeanPostProcessor(new SpringClientBeans(mock.server.initConfig()));
    }
  }

  @Override
  public @Nullable ContextCustomizer createContextCustomizer(
      Class<?> testClass, List<ContextConfigurationAttributes> attributes) {
    if (MergedAnnotations.search(MergedAnnotations.SearchStrategy.TYPE_HIERARCHY)
        .withEnclosingClasses(ClassUtils::isInnerClass)
        .from(testClass)
        .isPresent(ANNOTATION)) {
      return new OnMock(ApplicationMock.running());
    }
    if (members(testClass)
        .anyMatch(member -> MergedAnnotations.from(member).isPresent(ANNOTATION))) {
      throw ApplicationTests.notOn(testClass);
    }
    return null;
  }

  /** The methods and nested test classes, which would use this class's application. */
  private static Stream<AnnotatedElement> members(Class<?> testClass) {
    return Stream.concat(
        Stream.of(ReflectionUtils.getAllDeclaredMethods(testClass)),
        Stream.of(testClass.getDeclaredClasses())
            .filter(ClassUtils::isInnerClass)
            .flatMap(inner -> Stream.concat(Stream.of(inner), members(inner))));
  }

  /** Spring would leave the application running until the JVM ends. */
  static void stop(ApplicationMock mock) {
    try {
      Lists.reverse(STARTED.removeAll(mock)).forEach(ConfigurableApplicationContext::close);
    } finally {
      mock.stop();
    }
  }
}
