/** Comes in lib/ inside the job's jar. */
public class Brackets {
  public static String around(String text) {
    return "[" + text + "]";
  }
}
