package dev.restmapper.testing;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Recognises the tests that start an application, and gets ready before it starts. */
final class ApplicationTests {
  private static final String SPRING = "org.springframework.test.context.junit.jupiter.Spring";
  private static final String QUARKUS = "io.quarkus.test.junit.Quarkus";

  /** JUnit closes it after the class. Versions before 5.13 know only the second interface. */
  @SuppressWarnings("deprecation")
  private interface Cleanup extends AutoCloseable, ExtensionContext.Store.CloseableResource {
    @Override
    void close();
  }

  private ApplicationTests() {}

  static boolean includes(ExtensionContext context) {
    return startedBy(SPRING, context).or(() -> startedBy(QUARKUS, context)).isPresent();
  }

  /** It is called for each class and each test, before any callback of a framework. */
  static void prepare(ExtensionContext context) {
    startedBy(SPRING, context).ifPresent(starter -> prepareSpring(starter, context));
    startedBy(QUARKUS, context).ifPresent(starter -> prepareQuarkus(starter, context));
  }

  private static void prepareSpring(ExtensionContext starter, ExtensionContext context) {
    Class<?> testClass = starter.getRequiredTestClass();
    DiscoveryMock options =
        DiscoveryMockExtension.options(starter).orElseThrow(() -> notOn(testClass));
    if (starter.equals(context)) {
      ApplicationMock mock = ApplicationMock.start(options, testClass);
      Cleanup cleanup = () -> SpringTests.stop(mock);
      context.getStore(ExtensionContext.Namespace.create(mock)).put(Cleanup.class, cleanup);
    }
  }

  /** Quarkus does not look inside an annotation of the user's own, so neither does this. */
  private static void prepareQuarkus(ExtensionContext starter, ExtensionContext context) {
    Class<?> testClass = starter.getRequiredTestClass();
    DiscoveryMock options =
        outwardsFrom(starter)
            .map(level -> level.getRequiredTestClass().getAnnotation(DiscoveryMock.class))
            .filter(Objects::nonNull)
            .findFirst()
            .orElseThrow(() -> notOn(testClass));
    if (starter.equals(context)) {
      QuarkusTests.startNext(() -> ApplicationMock.start(options, testClass));
    }
  }

  static IllegalStateException notOn(Class<?> testClass) {
    return new IllegalStateException(
        "Put @DiscoveryMock on the class %s itself. Otherwise its application would talk to your cluster, and not to the mock"
            .formatted(testClass.getSimpleName()));
  }

  /** The context of the outermost class that has one of a framework's extensions. */
  private static Optional<ExtensionContext> startedBy(String framework, ExtensionContext context) {
    return outwardsFrom(context)
        .filter(
            level ->
                AnnotationSupport.findRepeatableAnnotations(level.getElement(), ExtendWith.class)
                    .stream()
                    .flatMap(extensions -> Stream.of(extensions.value()))
                    .anyMatch(extension -> extension.getName().startsWith(framework)))
        .reduce((inner, outer) -> outer);
  }

  private static Stream<ExtensionContext> outwardsFrom(ExtensionContext context) {
    return Stream.iterate(
        context,
        level -> level.getTestClass().isPresent(),
        level -> level.getParent().orElseThrow());
  }
}
