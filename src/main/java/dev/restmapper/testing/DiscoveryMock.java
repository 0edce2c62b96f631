package dev.restmapper.testing;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.quarkus.test.common.QuarkusTestResource;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Registers {@link DiscoveryMockExtension}, and says how each test's server is set up. It can stand
 * on a test class, on a class that encloses it or that it extends, or on one test. The nearest one
 * counts, whole.
 *
 * <pre>{@code
 * @DiscoveryMock(crds = "/widget-crd.yaml", garbageCollection = true)
 * class WidgetTest {
 *   MappedKubernetesClient client;
 * }
 * }</pre>
 *
 * <p>On a Spring or Quarkus test it has to stand on the class. The application is then started for
 * that class alone, with a client of the mock, and the server is reset after each test.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(DiscoveryMockExtension.class)
@QuarkusTestResource(value = QuarkusTests.Resource.class, restrictToAnnotatedClass = true)
public @interface DiscoveryMock {
  /**
   * YAML or JSON files on the class path, each with one or more CRDs and nothing else. A name that
   * does not begin with a slash is in the test's package. After {@code file:} comes the path of
   * such a file, or of a folder whose files' CRDs are all installed.
   *
   * @return the files whose CRDs are installed before each test
   */
  String[] crds() default {};

  /**
   * Classes whose kinds are served by the names and the scope that they declare. They have no
   * schema, so nothing is pruned, defaulted or validated. A CRD of the same kind takes precedence.
   *
   * @return the classes of the kinds that need no CRD
   */
  Class<? extends HasMetadata>[] types() default {};

  /**
   * {@return whether the server {@linkplain DiscoveryMockServer#setReadyWorkloads makes workloads
   * ready}}
   */
  boolean readyWorkloads() default false;

  /** {@return whether the mapper watches CRDs} */
  boolean watchCrds() default false;

  /**
   * {@return whether the server {@linkplain DiscoveryMockServer#setGarbageCollection collects
   * garbage}}
   */
  boolean garbageCollection() default false;
}
