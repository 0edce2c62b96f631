package dev.restmapper.testing;

import com.google.common.collect.ImmutableSet;
import dev.restmapper.DynamicRestMapper;
import dev.restmapper.client.MappedKubernetesClient;
import dev.restmapper.mapping.RestMapper;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.NamespacedKubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * A JUnit 5 extension that gives each test a fresh {@link DiscoveryMockServer}, a {@link
 * MappedKubernetesClient} for it, and that client's {@link DynamicRestMapper}, which does not poll.
 * {@link DiscoveryMock} registers it, and has its options.
 *
 * <p>They are injected into the parameters of test, {@code @BeforeEach} and {@code @AfterEach}
 * methods, and for the length of each test into fields that are null, static ones too. The declared
 * type may also be {@code KubernetesMockServer}, {@code KubernetesClient}, {@code
 * NamespacedKubernetesClient} or {@code RestMapper}.
 */
public final class DiscoveryMockExtension
    implements ExecutionCondition,
        BeforeEachCallback,
        AfterEachCallback,
        ParameterResolver,
        LifecycleMethodExecutionExceptionHandler {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(DiscoveryMockExtension.class);
  private static final ImmutableSet<Class<?>> TYPES =
      ImmutableSet.of(
          DiscoveryMockServer.class,
          KubernetesMockServer.class,
          MappedKubernetesClient.class,
          NamespacedKubernetesClient.class,
          KubernetesClient.class,
          DynamicRestMapper.class,
          RestMapper.class);

  private record Fixture(
      DiscoveryMockServer server, MappedKubernetesClient client, Injection fields) {
    Object get(Class<?> type) {
      return type.isInstance(server) ? server : type.isInstance(client) ? client : client.mapper();
    }
  }

  /** Creates the extension; JUnit calls this. */
  public DiscoveryMockExtension() {}

  /** It disables nothing. It is the only callback that is sure to come before a framework's. */
  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
    ApplicationTests.prepare(context);
    return ConditionEvaluationResult.enabled("The mock server can be set up");
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    Optional<DiscoveryMock> options = options(context);
    ServerLease lease =
        ApplicationTests.includes(context)
            ? ApplicationMock.running().lend()
            : ServerLease.ofNewServer();
    context.getStore(NAMESPACE).put(ServerLease.class, lease);
    options.ifPresent(wanted -> lease.setUp().apply(wanted, context.getRequiredTestClass()));
    DiscoveryMockServer server = lease.setUp().server();
    KubernetesClient stock = server.createClient();
    DynamicRestMapper.Builder mapper = DynamicRestMapper.builder(stock).pollInterval(Duration.ZERO);
    options.filter(DiscoveryMock::watchCrds).ifPresent(wanted -> mapper.watchCrds());
    Fixture fixture =
        new Fixture(server, MappedKubernetesClient.wrap(stock, mapper.build()), new Injection());
    context.getStore(NAMESPACE).put(Fixture.class, fixture);
    for (Object test : context.getRequiredTestInstances().getAllInstances()) {
      for (Field field : injectableFields(test.getClass())) {
        fixture.fields().fill(field, test, fixture.get(field.getType()));
      }
    }
  }

  static Optional<DiscoveryMock> options(ExtensionContext context) {
    return AnnotationSupport.findAnnotation(context.getElement(), DiscoveryMock.class)
        .or(() -> context.getParent().flatMap(DiscoveryMockExtension::options));
  }

  private static List<Field> injectableFields(Class<?> testClass) {
    return ReflectionSupport.findFields(
        testClass,
        field -> TYPES.contains(field.getType()) && !Modifier.isFinal(field.getModifiers()),
        HierarchyTraversalMode.TOP_DOWN);
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Fixture fixture = context.getStore(NAMESPACE).remove(Fixture.class, Fixture.class);
    if (fixture != null) {
      fixture.fields().undo();
      fixture.client().mapper().close();
      fixture.client().close();
    }
    ServerLease lease = context.getStore(NAMESPACE).remove(ServerLease.class, ServerLease.class);
    if (lease != null) {
      lease.end().run();
    }
  }

  @Override
  public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    throw explained(context, failure);
  }

  @Override
  public void handleAfterAllMethodExecutionException(ExtensionContext context, Throwable failure)
      throws Throwable {
    throw explained(context, failure);
  }

  private static Throwable explained(ExtensionContext context, Throwable failure) {
    List<String> fields =
        injectableFields(context.getRequiredTestClass()).stream().map(Field::getName).toList();
    return failure instanceof NullPointerException && !fields.isEmpty()
        ? new IllegalStateException(
            "The mock server lives for one test, so @BeforeAll and @AfterAll find null in the fields "
                + fields
                + ", static or not. Use @BeforeEach, or @DiscoveryMock(crds = ...)",
            failure)
        : failure;
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    boolean injectedByFramework =
        ApplicationTests.includes(context)
            && (parameter.getDeclaringExecutable() instanceof Constructor
                || parameter.getParameter().getAnnotations().length > 0);
    return TYPES.contains(parameter.getParameter().getType()) && !injectedByFramework;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    Fixture fixture = context.getStore(NAMESPACE).get(Fixture.class, Fixture.class);
    if (fixture == null) {
      throw new IllegalStateException(
          "The mock server lives for one test, so it cannot be given to a constructor or @BeforeAll");
    }
    return fixture.get(parameter.getParameter().getType());
  }
}
