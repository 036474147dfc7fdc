# From the repository's root: docker build -f deploy/Dockerfile -t reprise .
# The image has no shell, no PHP and no PostgreSQL: not for "via: command", "journal: embedded" or the demo.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /reprise ./cmd/reprise

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /reprise /reprise
USER 65532:65532
ENV REPRISE_CONFIG=/etc/reprise/reprise.yaml
EXPOSE 8377
ENTRYPOINT ["/reprise"]
CMD ["serve", "--listen", ":8377", "--json"]
