import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.PrintStream;
import javax.jms.Session;
import javax.jms.TextMessage;
import org.apache.activemq.ActiveMQConnectionFactory;

/** Takes a broker's URL and a queue, and prints one event's type, id and metadata. */
public class Consume {
    public static void main(String[] args) throws Exception {
        var connection = new ActiveMQConnectionFactory(args[0]).createConnection();
        try {
            connection.start();
            var session = connection.createSession(false, Session.AUTO_ACKNOWLEDGE);
            var message = (TextMessage) session.createConsumer(session.createQueue(args[1])).receive(60_000);
            var metadata = new ObjectMapper().readTree(message.getText()).at("/data/metadata");
            new PrintStream(System.out, true, "UTF-8").printf("%s %s %s %d%n", message.getJMSType(),
                    message.getStringProperty("event_id"), metadata.get("note").asText(), metadata.get("chat").asLong());
        } finally {
            connection.close();
        }
    }
}
