package io.weft.nm.rig;

import com.google.common.collect.Iterables;
import java.lang.annotation.Annotation;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Runs test classes where JUnit's engine is out of reach: in an emulated machine, or a namespace. A
 * skipped test fails.
 */
public final class PlainRunner {
  /** Marks a test that only this runner may run. */
  @Retention(RetentionPolicy.RUNTIME)
  public @interface Scenario {}

  private PlainRunner() {}

  public static void main(String[] classNames) throws ReflectiveOperationException {
    boolean passed = true;
    for (String className : classNames) {
      Class<?> type = Class.forName(className);
      for (Method test :
          Iterables.concat(methods(type, Test.class), methods(type, Scenario.class))) {
        passed &= run(type, test);
      }
    }
    System.exit(passed ? 0 : 1);
  }

  private static boolean run(Class<?> type, Method test) throws ReflectiveOperationException {
    Constructor<?> constructor = type.getDeclaredConstructor();
    constructor.setAccessible(true);
    Object instance = constructor.newInstance();
    try {
      invoke(methods(type, BeforeEach.class), instance);
      invoke(List.of(test), instance);
      System.out.println("passed " + test.getName());
      return true;
    } catch (InvocationTargetException e) {
      System.out.println("FAILED " + test.getName() + ": " + e.getCause());
      return false;
    } finally {
      invoke(methods(type, AfterEach.class), instance);
    }
  }

  private static void invoke(List<Method> methods, Object instance)
      throws ReflectiveOperationException {
    for (Method method : methods) {
      method.setAccessible(true);
      method.invoke(instance);
    }
  }

  private static List<Method> methods(Class<?> type, Class<? extends Annotation> mark) {
    return Stream.<Class<?>>iterate(type, each -> each != null, Class::getSuperclass)
        .flatMap(each -> Stream.of(each.getDeclaredMethods()))
        .filter(method -> method.isAnnotationPresent(mark))
        .sorted(Comparator.comparing(Method::getName))
        .toList();
  }
}
