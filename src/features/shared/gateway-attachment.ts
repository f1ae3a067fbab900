export { selects, servesHttp, takesIn } from '../../exposure/gateway-parents.ts';
