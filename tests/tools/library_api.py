"""A small OpenAPI file of a made-up library."""

LIBRARY = b"""\
openapi: 3.0.3
info: {title: Library, version: 1.10}
servers:
  - url: /v1
security:
  - key: []
paths:
  /books/{id}:
    parameters:
      - $ref: '#/components/parameters/id'
    get:
      operationId: getBook
      summary: Look up a book
      responses:
        200:
          $ref: '#/components/responses/book'
    put:
      operationId: changeBook
      summary: Change a book
      requestBody:
        $ref: '#/components/requestBodies/book'
      responses:
        200:
          description: The book
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Book'}
  /loans:
    get:
      summary: List the loans
      parameters:
        - {name: country, in: query, schema: {type: string, enum: [no, se, 047]}}
        - {name: since, in: query, schema: {type: string, format: date, default: 2030-01-01}}
      responses:
        204: {description: None}
    post:
      summary: Lend a book
      requestBody:
        content:
          application/json:
            schema: {$ref: 'loans.yaml#/Loan'}
      responses:
        201: {description: Lent}
components:
  securitySchemes:
    key: {type: apiKey, in: header, name: X-Key}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer, minimum: 0, exclusiveMinimum: true}}
  requestBodies:
    book:
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Book'}
  responses:
    book:
      description: The book
      content:
        application/json:
          examples:
            one:
              value: {title: Tides, printed: 2030-01-01, opens: 12:30, on: yes, 7: 1.50}
  schemas:
    Item:
      type: object
      required: [shelf]
      properties:
        shelf: {type: string, readOnly: true}
        id: &text {type: string}
    Book:
      allOf:
        - $ref: '#/components/schemas/Item'
        - required: [title]
          properties:
            title: {<<: *text, maxLength: 20}
            price: {type: number, nullable: true, maximum: 99.5}
            sequel: {$ref: '#/components/schemas/Book'}
"""
