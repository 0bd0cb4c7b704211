# From the root of the checkout: docker build -f deploy/Dockerfile -t hongbao .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY client client
COPY cmd cmd
COPY internal internal
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /hongbao ./cmd/hongbao \
    && mkdir -p /folders/data /folders/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build --chown=65532:65532 /folders/ /
COPY --from=build /hongbao /hongbao
USER 65532:65532
ENV HONGBAO_LISTEN=0.0.0.0:8888 HONGBAO_DATA_DIR=/data
VOLUME /data
EXPOSE 8888
ENTRYPOINT ["/hongbao"]
CMD ["serve"]
