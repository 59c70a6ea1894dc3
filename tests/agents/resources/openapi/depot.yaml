openapi: 3.0.3
info:
  title: Depot
  version: 1.0
servers:
  - url: https://{region}.depot.example/v1/
    variables:
      region: {default: eu}
security:
  - key: []
x-shared: &paging
  in: query
  schema: {type: integer, minimum: 0, exclusiveMinimum: true}
paths:
  /parcels:
    get:
      operationId: parcels/list
      summary: Lists the parcels in Åre
      parameters:
        - {<<: *paging, name: limit}
        - {name: country, in: query, schema: {type: string, enum: [NO, SE, 007, 12, 2024-01-01]}}
        - {name: api_key, in: query, required: true, schema: {type: string}}
        - {name: Authorization, in: header, schema: {type: string}}
      responses:
        200: {$ref: "https://elsewhere.example/answers.yaml#/Parcels"}
    post:
      operationId: createParcel
      requestBody:
        required: true
        content:
          application/xml: {}
          application/json; charset=utf-8:
            schema: {$ref: "#/components/schemas/Parcel"}
  /parcels/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    delete:
      parameters:
        - {name: id, in: query, schema: {type: boolean}}
    put:
      operationId: replaceParcel
      requestBody:
        content:
          application/json:
            schema: {$ref: "shared.yaml#/Parcel"}
  /labels:
    post:
      operationId: uploadLabel
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                file: {type: string, format: binary}
components:
  securitySchemes:
    key: {type: apiKey, in: query, name: api_key}
  parameters:
    Id: {name: id, in: path, required: true, description: The parcel's number, schema: {type: string}}
  schemas:
    Stored:
      properties:
        id: {type: string, readOnly: true}
    Parcel:
      allOf:
        - $ref: "#/components/schemas/Stored"
        - type: object
          required: [id, weight]
          properties:
            weight: {type: number, nullable: true}
            inside: {type: array, items: {$ref: "#/components/schemas/Parcel"}}
