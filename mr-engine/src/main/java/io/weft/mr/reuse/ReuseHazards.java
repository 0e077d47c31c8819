package io.weft.mr.reuse;

import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What code can use to tell that its JVM runs other tasks too, or that its classes are not the
 * system class loader's. Each entry is the start of a mention in a class file.
 */
final class ReuseHazards {
  private static final List<String> CLASS_LOADERS =
      List.of("java.lang.ClassLoader.getSystemClassLoader", "java.net.URLClassLoader");

  /** They look a name up in their own loader, and would find another copy than the task's. */
  private static final List<String> LOADING_BY_NAME =
      List.of(
          "org.apache.avro.reflect.",
          "org.apache.avro.specific.",
          "org.apache.commons.lang.SerializationUtils",
          "org.apache.commons.lang3.SerializationUtils",
          "org.apache.hadoop.io.file.tfile.",
          "org.apache.hadoop.io.serializer.JavaSerialization",
          "org.apache.hadoop.mapred.join.",
          "org.apache.hadoop.mapred.lib.db.",
          "org.apache.hadoop.mapreduce.lib.db.",
          "org.apache.hadoop.mapreduce.lib.join.");

  /** On YARN these differ from task to task, so jobs make unique names from them. */
  private static final List<String> THE_PROCESS =
      List.of(
          "\"/proc/self",
          "\"CONTAINER_ID\"",
          "\"JVM_PID\"",
          "\"LOG_DIRS\"",
          "\"job.xml\"",
          "\"sun.java.command\"",
          "\"yarn.app.container.log.dir\"",
          "java.lang.ProcessHandle.current",
          "java.lang.Runtime.maxMemory",
          "java.lang.Thread.activeCount",
          "java.lang.Thread.getAllStackTraces",
          "java.lang.management.ManagementFactory",
          "org.apache.hadoop.mapred.TaskLog",
          "org.apache.hadoop.yarn.api.ApplicationConstants$Environment");

  private static final List<String> THE_END_OF_THE_PROCESS =
      List.of(
          "java.io.File.deleteOnExit",
          "java.lang.Runtime.addShutdownHook",
          "org.apache.hadoop.util.ShutdownHookManager",
          "sun.misc.Signal");

  private static final List<String> REGISTRIES_OF_THE_JDK =
      List.of(
          "java.io.ObjectInputFilter$Config.set",
          "java.lang.Runtime.load",
          "java.lang.System.load",
          "java.lang.System.setSecurityManager",
          "java.net.Authenticator.setDefault",
          "java.net.CookieHandler.setDefault",
          "java.net.HttpURLConnection.setFollowRedirects",
          "java.net.ProxySelector.setDefault",
          "java.net.ResponseCache.setDefault",
          "java.net.ServerSocket.setSocketFactory",
          "java.net.Socket.setSocketImplFactory",
          "java.net.URL.setURLStreamHandlerFactory",
          "java.net.URLConnection.setContentHandlerFactory",
          "java.net.URLConnection.setDefault",
          "java.net.URLConnection.setFileNameMap",
          "java.nio.file.FileSystems.newFileSystem",
          "java.rmi.",
          "java.security.Policy.setPolicy",
          "java.security.Security.addProvider",
          "java.security.Security.insertProviderAt",
          "java.security.Security.removeProvider",
          "java.security.Security.setProperty",
          "java.sql.Driver",
          "java.time.zone.ZoneRulesProvider.registerProvider",
          "java.util.logging.LogManager",
          "java.util.logging.Logger.addHandler",
          "javax.imageio.",
          "javax.naming.spi.NamingManager",
          "javax.net.ssl.HttpsURLConnection.setDefault",
          "javax.net.ssl.SSLContext.setDefault",
          "javax.security.auth.login.Configuration.setConfiguration");

  private static final List<String> REGISTRIES_OF_HADOOP =
      List.of(
          "ch.qos.logback.",
          "org.apache.hadoop.conf.Configuration.addDefaultResource",
          "org.apache.hadoop.conf.Configuration.addDeprecation",
          "org.apache.hadoop.fs.FileSystem.clearStatistics",
          "org.apache.hadoop.fs.FileSystem.closeAll",
          "org.apache.hadoop.fs.FileSystem.getAllStatistics",
          "org.apache.hadoop.fs.FileSystem.getGlobalStorageStatistics",
          "org.apache.hadoop.fs.FileSystem.getStatistics",
          "org.apache.hadoop.io.WritableName.addName",
          "org.apache.hadoop.io.WritableName.setName",
          "org.apache.hadoop.mapred.JobConf.addDefaultResource",
          "org.apache.hadoop.metrics2.",
          "org.apache.hadoop.net.NetUtils.addStaticResolution",
          "org.apache.hadoop.security.SecurityUtil.setConfiguration",
          "org.apache.hadoop.security.UserGroupInformation.login",
          "org.apache.hadoop.security.UserGroupInformation.setConfiguration",
          "org.apache.hadoop.security.UserGroupInformation.setLoginUser",
          "org.apache.log4j.BasicConfigurator",
          "org.apache.log4j.Logger.addAppender",
          "org.apache.log4j.Logger.setLevel",
          "org.apache.log4j.PropertyConfigurator",
          "org.apache.log4j.xml.DOMConfigurator");

  /** A JVM looks for the providers of these once, and keeps what it finds. */
  static final List<String> SERVICES =
      List.of(
          "java.net.spi.URLStreamHandlerProvider",
          "java.nio.charset.spi.CharsetProvider",
          "java.nio.file.spi.FileSystemProvider",
          "java.time.zone.ZoneRulesProvider",
          "org.apache.hadoop.crypto.key.KeyProviderFactory",
          "org.apache.hadoop.fs.FileSystem",
          "org.apache.hadoop.io.compress.CompressionCodec",
          "org.apache.hadoop.security.SecurityInfo",
          "org.apache.hadoop.security.alias.CredentialProviderFactory",
          "org.apache.hadoop.security.token.TokenIdentifier",
          "org.apache.hadoop.security.token.TokenRenewer");

  /** No entry begins with another, so only the last one before a mention can be its start. */
  private static final NavigableSet<String> ALL =
      new TreeSet<>(
          Stream.of(
                  CLASS_LOADERS,
                  LOADING_BY_NAME,
                  THE_PROCESS,
                  THE_END_OF_THE_PROCESS,
                  REGISTRIES_OF_THE_JDK,
                  REGISTRIES_OF_HADOOP)
              .flatMap(List::stream)
              .toList());

  private ReuseHazards() {}

  static boolean include(String mention) {
    String candidate = ALL.floor(mention);
    return candidate != null && mention.startsWith(candidate);
  }
}
