package dev.restmapper.testing;

import io.quarkus.builder.BuildChainBuilder;
import io.quarkus.test.junit.buildchain.TestBuildChainCustomizerProducer;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jboss.jandex.AnnotationInstance;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.ClassInfo;
import org.jboss.jandex.DotName;
import org.jboss.jandex.Index;
import org.jboss.jandex.IndexView;
import org.jspecify.annotations.Nullable;

/**
 * Fails the build of a Quarkus test's application if {@code @DiscoveryMock} is only on a method or
 * a nested class. JUnit would show it to the mock's extension after the application has started on
 * a cluster.
 */
final class QuarkusMockPlacement {
  private static final String MOCK = "dev.restmapper.testing.DiscoveryMock";
  private static final String QUARKUS_TEST = "io.quarkus.test.junit.QuarkusTest";

  private QuarkusMockPlacement() {}

  /** It is public only because Quarkus loads it as a service. */
  public static final class Check implements TestBuildChainCustomizerProducer {
    public Check() {}

    @Override
    public Consumer<BuildChainBuilder> produce(Index testClasses) {
      return unused -> check(testClasses);
    }
  }

  private static void check(IndexView index) {
    for (AnnotationInstance mock : index.getAnnotations(MOCK)) {
      AnnotationTarget target = mock.target();
      DotName host =
          target.kind() == AnnotationTarget.Kind.METHOD
              ? target.asMethod().declaringClass().name()
              : target.asClass().enclosingClass();
      List<ClassInfo> around = withParents(host, index).toList();
      if (around.stream().anyMatch(type -> type.hasDeclaredAnnotation(QUARKUS_TEST))
          && around.stream().noneMatch(type -> type.hasDeclaredAnnotation(MOCK))) {
        throw new IllegalStateException(
            "Put @DiscoveryMock on the class %s itself. Otherwise its application would talk to your cluster, and not to the mock"
                .formatted(host));
      }
    }
  }

  /** A class, the classes that it extends, and those that enclose it. */
  private static Stream<ClassInfo> withParents(@Nullable DotName name, IndexView index) {
    ClassInfo type = name == null ? null : index.getClassByName(name);
    return type == null
        ? Stream.empty()
        : Stream.of(
                Stream.of(type),
                withParents(type.superName(), index),
                withParents(type.enclosingClass(), index))
            .flatMap(types -> types);
  }
}
